#include "probes/rig/launcher.h"

#include <fmt/core.h>

#include <numeric>

#include "core/stopwatch.h"

namespace vramwalk {
namespace {

// Long enough to hide the round trip to the host, and short enough that a hang or a fault is placed closely.
constexpr double kBatchSeconds = 0.004;

Range hull_of(std::span<const Step> steps) {
  Range hull = steps.front().range;
  for (const Step& step : steps) hull = hull.joined_with(step.range);
  return hull;
}

Range hull_of(std::span<const Sample> samples) {
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::offset);
  return {first.offset, last.offset + sizeof(u32)};
}

u64 moved_by(std::span<const Step> steps) {
  return std::transform_reduce(steps.begin(), steps.end(), u64{0}, std::plus{}, std::mem_fn(&Step::moved_bytes));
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
  const u64 held = arena_.size();
  const u64 unwrapped = descending ? range.end : range.begin + held - strides_.cache_distance;
  const u64 begin = unwrapped < held ? unwrapped : unwrapped - held;
  const u64 end = begin + strides_.cache_distance;
  std::vector<Step> steps;
  for (const Range part : {Range{begin, std::min(end, held)}, Range{0, subtract_or_zero(end, held)}}) {
    for (const Range& piece : arena_.pieces(part, strides_.launch_bytes)) {
      steps.push_back({.action = Action::checksum, .range = piece, .descending = descending, .from_dram = false});
    }
  }
  if (descending) std::ranges::reverse(steps);
  return steps;
}

bool Launcher::fits_in(std::span<const Step> batch, const Step& step) const {
  if (batch.empty()) return true;
  // Reads that are timed must not start on an idle device. Other batches stay in one piece, to place a fault.
  const Range last = batch.back().range;
  const bool follows = step.action == Action::checksum || step.range.begin == last.end || step.range.end == last.begin;
  return follows && batch.size() < CounterBuffer::kSlots &&
         static_cast<double>(moved_by(batch) + step.moved_bytes()) <= batch_bytes_;
}

void Launcher::run(std::span<const Step> steps, const OnOutcome& on_outcome) {
  std::vector<Step> evictions;
  while (!steps.empty()) {
    std::vector<Step> batch;
    std::vector<size_t> asked_for;
    while (!steps.empty()) {
      const Step& wanted = steps.front();
      if (evictions.empty() && wanted.action != Action::fill && wanted.from_dram &&
          recent_.may_be_cached(wanted.range)) {
        evictions = evictions_for(wanted.range, wanted.descending);
      }
      const Step& next = evictions.empty() ? wanted : evictions.front();
      if (!fits_in(batch, next)) break;
      batch.push_back(next);
      recent_.stream(next.range);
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
  std::vector<Place> places;
  for (const Step& step : batch) places.push_back(arena_.place_of(step.range.begin));
  CounterBuffer::Batch done;
  reporter_.in_flight(hull_of(batch), [&] {
    const Stopwatch watch;
    done = counters_.run(batch, places);
    batch_bytes_ = static_cast<double>(moved_by(batch)) * kBatchSeconds / watch.seconds();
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

double Launcher::run_driver_commands(std::span<const Command> commands, Range range, u64 moved_bytes) {
  double total = 0;
  reporter_.in_flight(range, [&] {
    const std::vector<double> seconds = device_.run(commands);
    total = std::reduce(seconds.begin(), seconds.end());
    reporter_.count_traffic(moved_bytes, total);
  });
  recent_.graze(range);
  return total;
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
