#include "probes/rig/counter_buffer.h"

#include <array>
#include <stdexcept>

#include "probes/rig/tally.h"

namespace vramwalk {
namespace {

// The layout: totals, cells, and data for the warm-up.
constexpr u64 kCellsOffset = round_up(CounterBuffer::kSlots * sizeof(kernels::Totals), 4 * kKiB);
constexpr u64 kSlotCellBytes = kernels::kCells * sizeof(kernels::Cell);
constexpr u64 kCellBytes = CounterBuffer::kSlots * kSlotCellBytes;
constexpr u64 kWarmUpOffset = round_up(kCellsOffset + kCellBytes, 4 * kKiB);
constexpr u64 kWarmUpBytes = u64{kernels::kTileVectors} * kernels::kVectorBytes;

constexpr u64 cells_offset(size_t slot) { return kCellsOffset + (slot * kSlotCellBytes); }

}  // namespace

CounterBuffer::CounterBuffer(Device& device) : device_(device) { allocate(); }

void CounterBuffer::allocate() {
  buffer_ = device_.allocate(kWarmUpOffset + kWarmUpBytes);
  if (!buffer_) throw std::runtime_error("the device has no free memory at all; another program is using it");
}

void CounterBuffer::do_without(const std::function<void()>& work) {
  buffer_ = Buffer();
  work();
  allocate();
  warm_up();
}

void CounterBuffer::warm_up() {
  clear_cells(0, kSlots);
  std::vector<Step> steps;
  static_assert(kKernelNames.size() <= kSlots);
  for (size_t action = 0; action < kKernelNames.size(); ++action) {
    steps.push_back({.action = static_cast<Action>(action), .range = {0, kWarmUpBytes}});
  }
  // The self-check judges the kernels, on the arena.
  run(steps, [&](u64) { return buffer_.at(kWarmUpOffset); });
}

CounterBuffer::Batch CounterBuffer::run(std::span<const Step> steps, const std::function<Place(u64)>& place_of) {
  std::vector<Command> walks;
  for (size_t slot = 0; slot < steps.size(); ++slot) {
    const Step& step = steps[slot];
    walks.emplace_back(Walk{step.action,
                            place_of(step.range.begin),
                            place_of(step.read_range().begin),
                            buffer_.at(slot * sizeof(kernels::Totals)),
                            buffer_.at(cells_offset(slot)),
                            {.offset = step.read_range().begin,
                             .pattern = step.pattern,
                             .order = step.order,
                             .flip = step.flip,
                             .vectors = step.vectors(),
                             .cell_shift = cell_shift_for(step),
                             .descending = step.descending ? 1U : 0U,
                             .blocks = 0}});
  }
  std::vector<kernels::Totals> totals(steps.size());
  device_.write(buffer_.at(0), std::as_bytes(std::span(totals)));
  const std::vector<double> seconds = device_.run(walks);
  device_.read(buffer_.at(0), std::as_writable_bytes(std::span(totals)));

  Batch batch;
  for (size_t slot = 0; slot < steps.size(); ++slot) {
    Outcome& outcome = batch.outcomes.emplace_back();
    const std::string doubt = doubt_about(steps[slot], totals[slot]);
    outcome.seconds = seconds[slot];
    outcome.checksum = totals[slot].checksum;
    outcome.clean = doubt.empty() && wrong_vectors_in(totals[slot]) == 0;
    // After an unproved launch the memory's contents are unknown, so later ones in the batch prove nothing either.
    if (!outcome.clean && steps[slot].compares() && batch.doubt.empty()) {
      std::array<kernels::Cell, kernels::kCells> cells{};
      device_.read(buffer_.at(cells_offset(slot)), std::as_writable_bytes(std::span(cells)));
      outcome.all_located = read_cells(steps[slot], cells, outcome) == wrong_vectors_in(totals[slot]);
      clear_cells(slot, 1);
    }
    if (batch.doubt.empty()) batch.doubt = doubt;
  }
  return batch;
}

std::optional<BadRange> CounterBuffer::audit(const Pattern& pattern, const std::function<void()>& empty_cache) {
  // Only the cells: emptying the cache uses the totals, which vouch for themselves.
  Outcome outcome;
  for (const Pattern& polarity : {pattern, flipped(pattern)}) {
    std::vector<u32> written(kCellBytes / sizeof(u32));
    for (size_t i = 0; i < written.size(); ++i) written[i] = word_at(polarity, i * sizeof(u32));
    device_.write(buffer_.at(kCellsOffset), std::as_bytes(std::span(written)));
    empty_cache();
    std::vector<u32> read(written.size());
    device_.read(buffer_.at(kCellsOffset), std::as_writable_bytes(std::span(read)));
    compare_on_host(polarity, 0, std::as_bytes(std::span(read)), outcome);
  }
  clear_cells(0, kSlots);
  return outcome.clean ? std::nullopt : std::optional(merge_bad_ranges(outcome.errors, 1).front());
}

void CounterBuffer::clear_cells(size_t first_slot, size_t slots) {
  device_.write(buffer_.at(cells_offset(first_slot)), std::vector<std::byte>(slots * kSlotCellBytes));
}

}  // namespace vramwalk
