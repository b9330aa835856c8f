// The fields of result.json for a walk's grid and for the curves.
#pragma once

#include "model/trial_result.h"
#include "store/result_format.h"

namespace vramwalk::result_fields {

inline void list_fields(Fields& io, GridCell& cell) {
  io("bytes", cell.bytes);
  io("pattern", cell.pattern);
  io("status", cell.status);
  io.or_null("gbps", cell.gbps, kRateSteps);
  if (io.is_reading() || cell.fault) io.added("fault", cell.fault);
}

// An entry of `sizes.steps`: one row of the grid.
struct SizeStep {
  u64 bytes = 0;
  std::string outcome;
  double gbps = 0;
  bool in_cache = false;
};

inline void list_fields(Fields& io, SizeStep& step) {
  io("bytes", step.bytes);
  io("outcome", step.outcome);
  io.or_null("gbps", step.gbps, kRateSteps);
  io("in_cache", step.in_cache);
}

inline std::vector<SizeStep> steps_of(const TrialResult& trial) {
  std::vector<SizeStep> steps;
  for (const GridCell& cell : trial.memory.grid) {
    if (steps.empty() || steps.back().bytes != cell.bytes) {
      steps.push_back({cell.bytes, cell.status == CellStatus::skipped ? "unfinished" : name_of(cell.status), cell.gbps,
                       cell.bytes <= trial.info.cache_bytes});
    }
    if (cell.status == CellStatus::wrong || cell.status == CellStatus::fault) steps.back().outcome = "failed";
  }
  return steps;
}

inline void list_grid(Fields& io, TrialResult& trial) {
  GridCells& grid = trial.memory.grid;
  io("grid", grid);
  std::ranges::stable_sort(grid, {}, &GridCell::bytes);
  io.object("sizes", !grid.empty(), [&](Fields& inner) {
    const std::vector<SizeStep> steps = steps_of(trial);
    const auto first = [&](const char* outcome) {
      const auto step = std::ranges::find(steps, outcome, &SizeStep::outcome);
      return step == steps.end() ? std::nullopt : std::optional(step->bytes);
    };
    inner("largest_bytes", trial.memory.largest_buffer_bytes);
    inner.derived("first_failing_bytes", first("failed"));
    inner.derived("first_slow_bytes", first("slow"));
    inner.derived("steps", steps);
  });
}

inline void list_fields(Fields& io, CurvePoint& point) {
  io("bytes", point.bytes);
  io("gbps", point.gbps, kRateSteps);
  io("latency_ns", point.latency_ns, kRateSteps);
  if (io.is_reading() || point.gbps_noise) io.added("gbps_noise", point.gbps_noise, kShareSteps);
  if (io.is_reading() || point.latency_noise) io.added("latency_noise", point.latency_noise, kShareSteps);
}

inline void list_fields(Fields& io, StridePoint& point) {
  io("stride_bytes", point.stride_bytes);
  io.derived("span_bytes", point.span_bytes());
  io("latency_ns", point.latency_ns, kRateSteps);
}

inline void list_curves(Fields& io, MemoryResult& memory) {
  io.added("curve", memory.curve);
  io.added("levels", memory.levels);
  io.added("stride_curve", memory.strides);
  io.derived("tlb_reach_bytes", tlb_reach_of(memory.strides));
}

}  // namespace vramwalk::result_fields
