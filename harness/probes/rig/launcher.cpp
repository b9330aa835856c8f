#include "probes/rig/launcher.h"

#include <fmt/core.h>

#include <numeric>

#include "core/stopwatch.h"

namespace vramwalk {
namespace {

Range hull_of(std::span<const Step> steps) {
  Range hull = steps.front().range;
  for (const Step& step : steps) hull = hull.joined_with(step.range).joined_with(step.read_range());
  return hull;
}

Range hull_of(std::span<const Sample> samples) {
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::offset);
  return {first.offset, last.offset + sizeof(u32)};
}

// In streamed bytes. A lone access costs at least a burst of the memory.
double cost_of(std::span<const Step> steps) {
  constexpr u64 kBurstBytes = 64;
  u64 cost = 0;
  for (const Step& step : steps) cost += step.streams() ? step.moved_bytes() : step.visits() * kBurstBytes;
  return static_cast<double>(cost);
}

}  // namespace

Launcher::Launcher(Device& device, CounterBuffer& counters, const Arena& arena, Strides strides, Reporter& reporter)
    : device_(device),
      counters_(counters),
      arena_(arena),
      strides_(strides),
      reporter_(reporter),
      recent_(strides.cache_distance) {}

// Reads what a pass that goes round and round the held memory would read just before `range`.
// That leaves the memory after `range` cold as well.
std::vector<Step> Launcher::evictions_for(Range range, bool descending) const {
  const Range below{0, range.begin};
  const Range above{range.end, arena_.size()};
  std::vector<Range> others = arena_.stretches(above);
  std::ranges::copy(arena_.stretches(below), std::back_inserter(others));
  if (!descending) std::ranges::reverse(others);

  std::vector<Step> steps;
  u64 wanted = strides_.cache_distance;
  for (const Range& other : others) {
    const u64 bytes = std::min(wanted, other.size());
    wanted -= bytes;
    std::vector<Range> pieces =
        arena_.pieces(descending ? Range{other.begin, other.begin + bytes} : Range{other.end - bytes, other.end},
                      strides_.launch_bytes);
    if (!descending) std::ranges::reverse(pieces);
    for (const Range& piece : pieces) {
      steps.push_back({.action = Action::checksum, .range = piece, .descending = descending, .from_dram = false});
    }
  }
  if (wanted > 0) throw std::runtime_error("too little memory is left to empty the cache through");
  std::ranges::reverse(steps);  // they were gathered nearest first
  return steps;
}

void Launcher::remember(const Step& step) {
  if (!step.streams()) {
    recent_.graze(step.range);
    return;
  }
  if (step.action == Action::copy) recent_.stream(step.read_range());
  recent_.stream(step.range);
}

bool Launcher::fits_in(std::span<const Step> batch, const Step& step) const {
  if (batch.empty()) return true;
  // Reads that are timed must not start on an idle device. Other batches stay in one piece, to place a fault.
  const Range last = batch.back().range;
  const bool follows = step.action == Action::checksum || step.range.begin == last.end || step.range.end == last.begin;
  return follows && batch.size() < CounterBuffer::kSlots && cost_of(batch) + cost_of({&step, 1}) <= batch_bytes_ &&
         !arena_.is_suspect(last) && !arena_.is_suspect(step.range);
}

void Launcher::run(std::span<const Step> steps, const OnOutcome& on_outcome) {
  std::vector<Step> evictions;
  while (!steps.empty()) {
    std::vector<Step> batch;
    std::vector<size_t> asked_for;
    while (!steps.empty()) {
      const Step& wanted = steps.front();
      if (evictions.empty() && wanted.reads() && wanted.from_dram && recent_.may_be_cached(wanted.read_range())) {
        evictions = evictions_for(wanted.read_range(), wanted.descending);
      }
      const Step& next = evictions.empty() ? wanted : evictions.front();
      if (!fits_in(batch, next)) break;
      batch.push_back(next);
      remember(next);
      if (evictions.empty()) {
        asked_for.push_back(batch.size() - 1);
        steps = steps.subspan(1);
      } else {
        evictions.erase(evictions.begin());
      }
    }
    std::vector<Outcome> outcomes = run_batch(batch);
    for (const size_t slot : asked_for) on_outcome(batch[slot], outcomes[slot]);
  }
}

Outcome Launcher::run(const Step& step) {
  Outcome only;
  run({&step, 1}, [&](const Step&, Outcome& outcome) { only = std::move(outcome); });
  return only;
}

std::vector<Outcome> Launcher::run_batch(std::span<const Step> batch) {
  CounterBuffer::Batch done;
  reporter_.in_flight(hull_of(batch), [&] {
    const Stopwatch watch;
    done = counters_.run(batch, [&](u64 offset) { return arena_.place_of(offset); });
    batch_bytes_ = cost_of(batch) * batch_seconds_ / watch.seconds();
    for (size_t slot = 0; slot < batch.size(); ++slot) {
      reporter_.count_traffic(batch[slot].moved_bytes(), done.outcomes[slot].seconds);
    }
  });
  if (done.doubt.empty()) return std::move(done.outcomes);
  for (const Outcome& outcome : done.outcomes) reporter_.report_errors(merge_bad_ranges(outcome.errors));
  throw std::runtime_error(fmt::format("{}, so this device's answers prove nothing", done.doubt));
}

void Launcher::empty_cache_for(Range range, bool descending) {
  run(evictions_for(range, descending), [](const Step&, Outcome&) {});
}

std::vector<double> Launcher::run_driver_commands(std::span<const Command> commands, Range range, u64 moved_bytes) {
  std::vector<double> seconds;
  reporter_.in_flight(range, [&] {
    seconds = device_.run(commands);
    reporter_.count_traffic(moved_bytes, std::reduce(seconds.begin(), seconds.end()));
  });
  recent_.graze(range);
  return seconds;
}

std::vector<u32> Launcher::read(Range range) {
  std::vector<u32> words(range.size() / sizeof(u32));
  reporter_.in_flight(range,
                      [&] { device_.read(arena_.place_of(range.begin), std::as_writable_bytes(std::span(words))); });
  recent_.graze(range);
  return words;
}

std::vector<u32> Launcher::read_words(std::span<const Sample> samples) {
  std::vector<u32> words(samples.size());
  reporter_.in_flight(hull_of(samples), [&] {
    for (size_t i = 0; i < samples.size(); ++i) {
      device_.read(arena_.place_of(samples[i].offset), std::as_writable_bytes(std::span(&words[i], 1)));
    }
  });
  recent_.graze(hull_of(samples));
  return words;
}

void Launcher::write_expected_words(std::span<const Sample> samples) {
  reporter_.in_flight(hull_of(samples), [&] {
    for (const Sample& sample : samples) {
      device_.write(arena_.place_of(sample.offset), std::as_bytes(std::span(&sample.expected, 1)));
    }
  });
  recent_.graze(hull_of(samples));
}

}  // namespace vramwalk
