#include "probes/memory/rig/launcher.h"

#include <numeric>

#include "probes/probe_context.h"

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

Launcher::Launcher(Device& device, CounterBuffer& counters, const Arena& arena, LaunchSizes launch_sizes,
                   ProgressEmitter& emitter)
    : device_(device),
      counters_(counters),
      arena_(arena),
      launch_sizes_(launch_sizes),
      emitter_(emitter),
      recent_(launch_sizes.cache_distance) {}

// Reads what a pass that goes round and round the held memory would read just before `range`.
// That leaves the memory after `range` cold as well.
std::vector<Step> Launcher::evictions_for(Range range, bool descending) const {
  const Range below{0, range.begin};
  const Range above{range.end, arena_.size()};
  std::vector<Range> others = arena_.stretches(above);
  extend(others, arena_.stretches(below));
  if (!descending) std::ranges::reverse(others);

  std::vector<Step> steps;
  u64 wanted = launch_sizes_.cache_distance;
  for (const Range& other : others) {
    const u64 bytes = std::min(wanted, other.size());
    wanted -= bytes;
    std::vector<Range> pieces =
        arena_.pieces(descending ? Range{other.begin, other.begin + bytes} : Range{other.end - bytes, other.end},
                      launch_sizes_.launch_bytes);
    if (!descending) std::ranges::reverse(pieces);
    for (const Range& piece : pieces)
      steps.push_back({.action = Action::checksum, .range = piece, .descending = descending, .from_dram = false});
  }
  if (wanted > 0) throw std::runtime_error("too little memory is left to flush the cache");
  std::ranges::reverse(steps);  // they were gathered nearest first
  return steps;
}

void Launcher::remember(const Step& step) {
  if (!step.streams()) {
    recent_.record_sparse_access(step.range);
    return;
  }
  if (step.action == Action::copy) recent_.record_stream(step.read_range());
  recent_.record_stream(step.range);
}

// Reads that are timed must not start on an idle device. Other work in flight stays in one piece, to place a fault.
bool Launcher::may_follow(const Step& last, const Step& step) const {
  const bool is_adjacent = step.range.begin == last.range.end || step.range.end == last.range.begin;
  return (is_adjacent || step.action == Action::checksum) && !arena_.is_suspect(last.range) &&
         !arena_.is_suspect(step.range);
}

bool Launcher::fits_in(std::span<const Step> batch, const Step& step) const {
  return batch.empty() || (may_follow(batch.back(), step) && batch.size() < CounterBuffer::kSlots &&
                           cost_of(batch) + cost_of({&step, 1}) <= batch_bytes_);
}

const Step& Launcher::next_step(Work& work) const {
  const Step& wanted = work.steps.front();
  if (work.evictions.empty() && wanted.reads() && wanted.from_dram && recent_.may_be_cached(wanted.read_range()))
    work.evictions = evictions_for(wanted.read_range(), wanted.descending);
  return work.evictions.empty() ? wanted : work.evictions.front();
}

std::shared_ptr<Launcher::Batch> Launcher::queue_batch(Work& work) {
  emitter_.throw_if_stopped();
  auto batch = std::make_shared<Batch>();
  while (!work.steps.empty() && fits_in(batch->steps, next_step(work))) {
    remember(batch->steps.emplace_back(next_step(work)));
    if (work.evictions.empty()) {
      batch->asked_for.push_back(batch->steps.size() - 1);
      work.steps = work.steps.subspan(1);
    } else {
      work.evictions.erase(work.evictions.begin());
    }
  }
  const Range hull = hull_of(batch->steps);
  emitter_.set_in_flight(queued_.empty() ? hull : hull.joined_with(hull_of(queued_.front()->steps)));
  if (queued_.empty()) since_oldest_began_ = {};
  batch->pending = counters_.submit(batch->steps, shapes_, [&](u64 offset) { return arena_.place_of(offset); });
  return queued_.emplace_back(batch);
}

void Launcher::finish_oldest() {
  const std::shared_ptr<Batch> batch = queued_.front();
  queued_.pop_front();
  CounterBuffer::Batch done = batch->pending();
  double device_seconds = 0;
  for (size_t slot = 0; slot < done.outcomes.size(); ++slot) {
    emitter_.count_traffic(batch->steps[slot].moved_bytes(), done.outcomes[slot].seconds);
    device_seconds += done.outcomes[slot].seconds;
  }
  // After a reset it is too late to ask whether another program had been taking the card.
  if (const auto paging = device_.paging()) emitter_.count_spilled(paging->spilled_bytes);
  const double seconds = std::max(device_seconds, std::exchange(since_oldest_began_, {}).seconds());
  batch_bytes_ = cost_of(batch->steps) * batch_seconds_ / seconds;
  emitter_.set_in_flight(queued_.empty() ? std::nullopt : std::optional(hull_of(queued_.front()->steps)));
  if (done.failure || !done.why_unproved.empty()) {
    for (const Outcome& outcome : done.outcomes) emitter_.report_errors(merge_bad_ranges(outcome.errors));
    if (done.failure) std::rethrow_exception(done.failure);
    throw Unproved(fmt::format("{}, so this device's test results cannot be trusted", done.why_unproved));
  }
  batch->outcomes = std::move(done.outcomes);
}

void Launcher::run(std::span<const Step> steps, const OnOutcome& on_outcome) {
  while (!queued_.empty()) finish_oldest();
  Work work{steps, {}};
  std::shared_ptr<Batch> next;
  while (next || !work.steps.empty()) {
    const std::shared_ptr<Batch> batch = next ? std::exchange(next, nullptr) : queue_batch(work);
    if (!work.steps.empty() && emitter_.may_go_on() && may_follow(batch->steps.back(), next_step(work)))
      next = queue_batch(work);
    // Where `on_outcome` has used the launcher, that has waited for this batch already.
    if (batch->outcomes.empty()) finish_oldest();
    for (const size_t slot : batch->asked_for) on_outcome(batch->steps[slot], batch->outcomes[slot]);
  }
}

void Launcher::run_alone(Range range, const std::function<void()>& work) {
  while (!queued_.empty()) finish_oldest();
  emitter_.in_flight(range, work);
  recent_.record_sparse_access(range);
}

Outcome Launcher::run(const Step& step) {
  Outcome only;
  run({&step, 1}, [&](const Step&, Outcome& outcome) { only = std::move(outcome); });
  return only;
}

void Launcher::empty_cache_for(Range range, bool descending) {
  run(evictions_for(range, descending), [](const Step&, Outcome&) {});
}

std::vector<double> Launcher::run_driver_commands(std::span<const Command> commands, Range range, u64 moved_bytes) {
  std::vector<double> seconds;
  run_alone(range, [&] {
    seconds = device_.run(commands);
    emitter_.count_traffic(moved_bytes, std::reduce(seconds.begin(), seconds.end()));
  });
  return seconds;
}

std::vector<u32> Launcher::read(Range range) {
  std::vector<u32> words(range.size() / sizeof(u32));
  run_alone(range, [&] { device_.read(arena_.place_of(range.begin), std::as_writable_bytes(std::span(words))); });
  return words;
}

std::vector<u32> Launcher::read_words(std::span<const Sample> samples) {
  std::vector<u32> words(samples.size());
  run_alone(hull_of(samples), [&] {
    for (size_t i = 0; i < samples.size(); ++i)
      device_.read(arena_.place_of(samples[i].offset), std::as_writable_bytes(std::span(&words[i], 1)));
  });
  return words;
}

void Launcher::write_expected_words(std::span<const Sample> samples) {
  run_alone(hull_of(samples), [&] {
    for (const Sample& sample : samples)
      device_.write(arena_.place_of(sample.offset), std::as_bytes(std::span(&sample.expected, 1)));
  });
}

}  // namespace vramwalk
