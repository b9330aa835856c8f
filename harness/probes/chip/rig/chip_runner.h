#pragma once

#include <set>

#include "kernels/chip/abi.h"
#include "probes/probe.h"
#include "probes/probe_context.h"

namespace vramwalk {

using kernels::ChipArguments;
using kernels::WaveResult;

// The key is not `time`, so that `--set time` in a burn-in stays with its loads.
inline double read_length(const Settings& settings) { return settings.get("length", "300ms", parse_seconds); }

// What one wave, which CUDA calls a warp, recorded in a launch.
struct Wave {
  WaveResult result{};
  std::optional<u32> unit;  // nothing where it moved while it ran, or the driver names none
  bool is_first = false;    // so it is the one in which the self-check plants its error
};

// The outcome of one launch of a chip kernel.
struct ChipRun {
  std::vector<Wave> waves;  // but for those whose record is damaged
  kernels::Shape shape{};
  double seconds = 0;
  bool is_whole = false;  // no record is damaged
};

// Device memory that a kernel reads, and its range in the arena if it lies there.
struct ChipData {
  Place place{};
  Range in_arena{};
};

// Launches the chip's kernels on every multiprocessor, and reads the record that each wave leaves in host memory.
class ChipRunner {
 public:
  // Throws Unsupported where the device has no such kernels.
  explicit ChipRunner(ProbeContext& context, u32 blocks_per_unit = 2);

  ProbeContext& context() { return context_; }
  [[nodiscard]] u32 blocks() const { return blocks_; }
  [[nodiscard]] u32 threads() const { return context_.info().block_threads; }
  [[nodiscard]] u32 wave_lanes() const { return wave_lanes_; }
  u32 new_seed() { return static_cast<u32>(context_.random().next()); }

  // Throws Unsupported where the target lacks the kernel, and Unproved where most waves left no record.
  ChipRun run(const std::string& kernel, ChipArguments arguments, const ChipData& data = {});

  // The self-check: runs with an error planted in the first wave, in which `is_wrong` must see it. Returns the run
  // without that wave. Throws Unproved.
  ChipRun run_with_planted_error(const std::string& kernel, ChipArguments arguments, const ChipData& data,
                                 const std::function<bool(const ChipRun&, const Wave&)>& is_wrong);

  // Calls `step` for so many seconds, with work that doubles until a launch is long enough to time. `step` returns the
  // device's seconds. It goes on for a while longer if a multiprocessor has not run, or `is_undecided`. Then it
  // reports the multiprocessors that have run, where the driver names them.
  void repeat(
      double seconds, const std::function<double(u32 work)>& step,
      const std::function<bool()>& is_undecided = [] { return false; });

  // Throws Unproved where records were damaged, and no finding explains it.
  void report(const std::vector<Finding>& findings);

 private:
  void make_room();
  [[nodiscard]] size_t record_slots() const { return size_t{blocks_} * threads() / kernels::kLeastWaveLanes; }
  [[nodiscard]] bool has_missed_units() const { return units_.size() < context_.info().compute_units; }

  ProbeContext& context_;
  u32 blocks_;
  u32 wave_lanes_;
  PinnedMemory records_;
  std::set<u32> units_;
  u64 damaged_records_ = 0;
};

}  // namespace vramwalk
