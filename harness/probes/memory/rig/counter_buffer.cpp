#include "probes/memory/rig/counter_buffer.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "os/host_memory.h"
#include "probes/memory/rig/tally.h"

namespace vramwalk {
namespace {

// The layout: totals, buckets, and data for the warm-up.
constexpr size_t kAllSlots = 2 * CounterBuffer::kSlots;
constexpr u64 kBucketsOffset = round_up(kAllSlots * sizeof(kernels::Totals), 4 * kKiB);
constexpr u64 kSlotBucketBytes = kernels::kBuckets * sizeof(kernels::ErrorBucket);
constexpr u64 kBucketBytes = kAllSlots * kSlotBucketBytes;
constexpr u64 kWarmUpOffset = round_up(kBucketsOffset + kBucketBytes, 4 * kKiB);
constexpr u64 kWarmUpBytes = u64{kernels::kLargestTileVectors} * kernels::kVectorBytes;

constexpr u64 totals_offset(size_t slot) { return slot * sizeof(kernels::Totals); }
constexpr u64 buckets_offset(size_t slot) { return kBucketsOffset + (slot * kSlotBucketBytes); }

}  // namespace

CounterBuffer::CounterBuffer(Device& device) : device_(device) { allocate(); }

CounterBuffer CounterBuffer::as_first_work(Device& device) try {
  CounterBuffer counters(device);
  counters.warm_up();
  return counters;
} catch (const DeviceFault& fault) {
  if (fault.kind() != DeviceFault::Kind::fault) throw;
  throw std::runtime_error(fmt::format("the kernels do not run on this device: {}", fault.what()));
}

void CounterBuffer::allocate() {
  buffer_ = device_.allocate(kWarmUpOffset + kWarmUpBytes);
  if (!buffer_) throw NoRoom("the device has no free memory at all; another program is using it");
  // A copy into ordinary memory gives the same totals, but makes the caller wait.
  host_totals_ = device_.allocate_pinned(kBucketsOffset);
  if (!host_totals_) host_totals_ = os::map_host_pages(kBucketsOffset);
  if (!host_totals_) throw std::runtime_error("the host has no free memory at all");
}

void CounterBuffer::with_buffer_released(const std::function<void()>& work) {
  buffer_ = Buffer();
  host_totals_.reset();
  work();
  allocate();
  warm_up();
}

void CounterBuffer::warm_up() {
  clear_buckets(0, kAllSlots);
  std::vector<Step> steps;
  static_assert(kMemoryKernels.size() <= kSlots);
  for (const auto& [action, name] : kMemoryKernels) steps.push_back({.action = action, .range = {0, kWarmUpBytes}});
  // The self-check judges the kernels, on the arena.
  for (const LaunchShape& shape : kLaunchShapes) {
    if (!shape.tiled) submit(steps, {shape, shape}, [&](u64) { return buffer_.at(kWarmUpOffset); })();
  }
}

void CounterBuffer::keep_awake() {
  const Step step{.action = Action::read, .range = {0, kWarmUpBytes}};
  submit({&step, 1}, {}, [&](u64) { return buffer_.at(kWarmUpOffset); })();
}

CounterBuffer::PendingBatch CounterBuffer::submit(std::span<const Step> steps, const ShapeChoice& shapes,
                                                  const PlaceOf& place_of) {
  const size_t first_slot = submissions_ % 2 * kSlots;
  const Place totals = buffer_.at(totals_offset(first_slot));
  const u64 totals_bytes = totals_offset(steps.size());
  // So that a copy which does not happen leaves no earlier batch's proof behind.
  std::byte* const host_totals = host_totals_.get() + totals_offset(first_slot);
  std::memset(host_totals, 0, totals_bytes);

  std::vector<Command> commands{DriverSet{totals, 0, totals_bytes}};
  for (size_t slot = first_slot; const Step& step : steps) {
    commands.emplace_back(Walk{step.action,
                               place_of(step.range.begin),
                               place_of(step.read_range().begin),
                               buffer_.at(totals_offset(slot)),
                               buffer_.at(buckets_offset(slot)),
                               {.offset = step.read_range().begin,
                                .pattern = step.pattern,
                                .order = step.order,
                                .flip = step.flip,
                                .vectors = step.vectors(),
                                .bucket_shift = bucket_shift_for(step),
                                .descending = step.descending ? 1U : 0U,
                                .blocks = 0},
                               kernels::sums(step.action) ? shapes.checksum : shapes.check});
    ++slot;
  }
  commands.emplace_back(Download{host_totals, totals, totals_bytes});
  const Completion completion = device_.submit(commands);
  ++submissions_;
  return [this, completion, first_slot, launched = std::vector(steps.begin(), steps.end())] {
    const std::vector<double> seconds = completion();
    return read_batch(launched, first_slot, std::span(seconds).subspan(1));
  };
}

CounterBuffer::Batch CounterBuffer::read_batch(std::span<const Step> steps, size_t first_slot,
                                               std::span<const double> seconds) {
  Batch batch;
  for (size_t index = 0; index < steps.size(); ++index) {
    const size_t slot = first_slot + index;
    kernels::Totals totals{};
    std::memcpy(&totals, host_totals_.get() + totals_offset(slot), sizeof totals);
    Outcome& outcome = batch.outcomes.emplace_back();
    const std::string why_unproved = validate_totals(steps[index], totals);
    outcome.seconds = seconds[index];
    outcome.checksum = totals.checksum;
    outcome.clean = why_unproved.empty() && wrong_vectors_in(totals) == 0;
    // After an unproved launch the memory's contents are unknown, so later ones in the batch prove nothing either.
    if (!outcome.clean && steps[index].compares() && batch.why_unproved.empty()) {
      try {
        read_errors(steps[index], slot, wrong_vectors_in(totals), outcome);
      } catch (const std::runtime_error&) {
        // The batch behind this one has failed. What this one counted still stands.
        if (why_unproved.empty() && outcome.errors.empty())
          outcome.errors.push_back(
              {.range = steps[index].range, .errors = wrong_vectors_in(totals), .scattered = true});
        batch.failure = std::current_exception();
        break;
      }
    }
    if (batch.why_unproved.empty()) batch.why_unproved = why_unproved;
  }
  return batch;
}

void CounterBuffer::read_errors(const Step& step, size_t slot, u32 wrong_vectors, Outcome& outcome) {
  std::array<kernels::ErrorBucket, kernels::kBuckets> buckets{};
  device_.read(buffer_.at(buckets_offset(slot)), std::as_writable_bytes(std::span(buckets)));
  outcome.all_located = read_buckets(step, buckets, outcome) == wrong_vectors;
  clear_buckets(slot, 1);
}

Outcome CounterBuffer::audit(const Pattern& pattern, const std::function<void()>& empty_cache) {
  Outcome outcome;
  std::vector<std::byte> bytes(kWarmUpOffset);
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    write_on_host(polarity, 0, bytes);
    device_.write(buffer_.at(0), bytes);
    empty_cache();
    std::ranges::fill(bytes, std::byte{});
    device_.read(buffer_.at(0), bytes);
    compare_on_host(polarity, 0, bytes, outcome);
  }
  clear_buckets(0, kAllSlots);
  return outcome;
}

void CounterBuffer::clear_buckets(size_t first_slot, size_t slots) {
  device_.write(buffer_.at(buckets_offset(first_slot)), std::vector<std::byte>(slots * kSlotBucketBytes));
}

}  // namespace vramwalk
