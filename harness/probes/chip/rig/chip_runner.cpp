#include "probes/chip/rig/chip_runner.h"

#include <bit>
#include <cstring>

#include "base/stopwatch.h"
#include "base/text.h"
#include "device/images.h"
#include "kernels/chip/results.h"

namespace vramwalk {
namespace {

using kernels::WaveRecord;

// Where the number of multiprocessors is a guess and none can be seen to have run, more blocks reach more of them.
u32 units_to_fill(const DeviceInfo& device) {
  constexpr u32 kMargin = 4;
  return device.compute_units * (device.names_units() || device.kind == MemoryKind::software ? 1 : kMargin);
}

u32 wave_lanes_of(const DeviceInfo& device) {
  return device.target.starts_with("gfx8") || device.target.starts_with("gfx9") ? 64 : 32;
}

}  // namespace

ChipRunner::ChipRunner(ProbeContext& context, u32 blocks_per_unit)
    : context_(context),
      blocks_(blocks_per_unit * units_to_fill(context.info())),
      wave_lanes_(wave_lanes_of(context.info())) {
  context_.device().load(kChipFamily);
  make_room();
}

void ChipRunner::make_room() {
  records_ = context_.device().allocate_pinned(record_slots() * sizeof(WaveRecord));
  if (!records_) throw std::runtime_error("the driver refused the pinned memory that the chip's tests report to");
}

ChipRun ChipRunner::run(const std::string& kernel, ChipArguments arguments, const ChipData& data) {
  const size_t slots = record_slots();
  std::memset(records_.get(), 0, slots * sizeof(WaveRecord));
  arguments.blocks = blocks_;
  const bool takes_shared = kernel == parts::kSharedMemory;
  const auto bytes = std::as_bytes(std::span(&arguments, 1));
  const Command launch = Launch{.family = kChipFamily,
                                .kernel = "vramwalk_" + replaced(kernel, "-", "_"),
                                .blocks = blocks_,
                                .threads = threads(),
                                .shared_bytes = takes_shared ? arguments.vectors * kernels::kVectorBytes : 0,
                                .buffers = {place_of(records_), data.place},
                                .arguments = {bytes.begin(), bytes.end()}};
  ChipRun done;
  context_.emitter().in_flight(data.in_arena, [&] { done.seconds = context_.device().run({&launch, 1}).front(); });
  context_.emitter().count_traffic(0, done.seconds);

  const size_t step = wave_lanes_ / kernels::kLeastWaveLanes;
  for (size_t slot = 0; slot < slots; slot += step) {
    WaveRecord record{};
    std::memcpy(&record, records_.get() + (slot * sizeof record), sizeof record);
    const bool has_unit = record.first_unit < kernels::kUnitLimit;
    if (record.seal != kernels::seal_of(record, arguments.seed) || has_unit != context_.info().names_units()) {
      ++damaged_records_;
      continue;
    }
    const bool stayed = has_unit && record.first_unit == record.last_unit;
    done.waves.push_back({record.result, stayed ? std::optional(record.first_unit) : std::nullopt, slot == 0});
    done.shape = std::bit_cast<kernels::Shape>(record.shape);
    if (stayed && record.result.checked > 0) units_.insert(record.first_unit);
  }
  done.is_whole = done.waves.size() == slots / step;
  if (2 * done.waves.size() < slots / step)
    throw Unproved("a launch reported success, but most of its results did not arrive");
  return done;
}

ChipRun ChipRunner::run_with_planted_error(const std::string& kernel, ChipArguments arguments, const ChipData& data,
                                           const std::function<bool(const ChipRun&, const Wave&)>& is_wrong) {
  arguments.planted = 1U << context_.random().below(kernels::kWordBits);
  ChipRun done = run(kernel, arguments, data);
  if (!done.waves.front().is_first || !is_wrong(done, done.waves.front()))
    throw Unproved(fmt::format("the self-check failed: an error planted in the {} test was not found", kernel));
  done.waves.erase(done.waves.begin());
  return done;
}

void ChipRunner::repeat(double seconds, const std::function<double(u32)>& step,
                        const std::function<bool()>& is_undecided) {
  constexpr double kLongEnough = 0.002;
  constexpr u32 kMostWork = 1U << 20U;
  constexpr int kLeastRuns = 3;  // with the final work, to give a rate its noise
  constexpr int kMostExtraRuns = 64;
  constexpr int kMostRetries = 4;

  seconds = context_.clock().phase_seconds(seconds);
  const double end = context_.clock().seconds() + seconds;
  units_.clear();
  u32 work = 1;
  for (int runs = 0; runs < kLeastRuns || context_.clock().seconds() < end; ++runs) {
    // A slow host must not make the test outlast its time.
    const Stopwatch watch;
    if (step(work) >= kLongEnough || 16 * watch.seconds() > seconds || work == kMostWork) continue;
    work *= 2;
    runs = -1;
  }
  for (int runs = 0; runs < kMostExtraRuns && is_undecided(); ++runs) step(work);
  if (!context_.info().names_units()) return;
  // No launch promises where its blocks run.
  for (int retry = 0; retry < kMostRetries && has_missed_units(); ++retry) {
    blocks_ *= 2;
    make_room();
    step(work);
  }
  context_.emitter().emit(UnitsTested{{units_.begin(), units_.end()}});
}

void ChipRunner::report(const std::vector<Finding>& findings) {
  context_.emitter().report_all(findings);
  if (std::exchange(damaged_records_, 0) > 0 && findings.empty())
    throw Unproved("some results of the chip's kernels were damaged on their way to the host");
}

}  // namespace vramwalk
