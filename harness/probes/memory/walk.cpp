// Single buffers of growing size, each written, checked and timed in every pattern of access.
#include "probes/catalogue.h"
#include "probes/memory/rig/cell_plan.h"
#include "probes/memory/rig/cell_tests.h"
#include "probes/memory/rig/one_buffer.h"
#include "probes/memory/rig/reallocation.h"

namespace vramwalk {
namespace {

// Of one buffer, in multiples of its size.
constexpr double kBufferTraffic = 10;

class GridWalk {
 public:
  explicit GridWalk(MemoryContext& context) : context_(context) {
    context.emitter().begin_step("allocating");
    largest_ = find_largest_buffer(context);
    // The last row keeps its size from one worker to the next.
    if (const u64 known = context.recovery().largest_buffer_bytes) largest_ = std::min(largest_, known);
  }

  [[nodiscard]] u64 largest() const { return largest_; }

  void run(const std::vector<u64>& sizes, const std::vector<u64>& boundaries) {
    CellTests tests(context_, boundaries);
    for (const u64 bytes : sizes) walk_buffer(bytes, tests);
  }

 private:
  [[nodiscard]] CellPlan plan_of(u64 bytes, const AccessPattern& pattern) const {
    const Recovery& recovery = context_.recovery();
    return plan_cell(recovery.grid, context_.emitter().round() == recovery.round, bytes, pattern.name);
  }

  void walk_buffer(u64 bytes, CellTests& tests) {
    ProgressEmitter& emitter = context_.emitter();
    const auto needs_buffer = [&](const AccessPattern& pattern) {
      const CellPlan plan = plan_of(bytes, pattern);
      return plan == CellPlan::test || plan == CellPlan::search;
    };
    const Range range = context_.range().clipped_to({0, bytes});
    if (range.empty()) return;
    if (std::ranges::any_of(kAccessPatterns, needs_buffer)) {
      emitter.begin_step("allocating");
      if (!hold_one_buffer(context_, bytes)) {
        emitter.report_problem("a buffer of " + format_bytes(bytes) + " was refused, though a larger one was not");
        return;
      }
    }
    for (const AccessPattern& pattern : kAccessPatterns) {
      const CellPlan plan = plan_of(bytes, pattern);
      if (plan == CellPlan::done) continue;
      const GridCell cell =
          plan == CellPlan::skip ? GridCell{bytes, pattern.name} : try_cell(bytes, range, pattern, plan, tests);
      emitter.emit(CellTried{cell, largest_});
    }
  }

  GridCell try_cell(u64 bytes, Range range, const AccessPattern& pattern, CellPlan plan, CellTests& tests) {
    ProgressEmitter& emitter = context_.emitter();
    emitter.begin_step(pattern.name);
    GridCell cell{bytes, pattern.name};
    try {
      const bool is_suspect = plan == CellPlan::search;
      if (is_suspect) {
        for (const AccessKind kind : {AccessKind::writes, AccessKind::reads}) {
          emitter.set_cell({{bytes, pattern.name, largest_, is_suspect, kind}});
          tests.search(range, pattern, kind);
        }
      }
      emitter.set_cell({{bytes, pattern.name, largest_, is_suspect}});
      cell = tests.test(bytes, range, pattern);
    } catch (const Unsupported& lack) {
      emitter.set_in_flight(std::nullopt);
      emitter.emit(Note{fmt::format("The pattern {} was skipped: {}", pattern.name, lack.what())});
    }
    emitter.set_cell(std::nullopt);
    emitter.heartbeat();
    return cell;
  }

  MemoryContext& context_;
  u64 largest_ = 0;
};

void walk_all_sizes(MemoryContext& context) {
  GridWalk walk(context);
  walk.run(size_steps(walk.largest()), boundaries_up_to(walk.largest()));
}

// Buffers that end below, across and above one boundary.
void walk_around(MemoryContext& context, u64 at) {
  GridWalk walk(context);
  if (walk.largest() <= at) {
    context.emitter().report_problem(fmt::format("the largest buffer is {}, so the boundary at {} was not crossed",
                                                 format_bytes(walk.largest()), format_bytes(at)));
  }
  const u64 reach = std::clamp(round_down(at / 256, kMiB), kMiB, 16 * kMiB);
  std::vector<u64> sizes;
  for (const u64 bytes : {at - kBelowBoundary, at + reach, at + (8 * reach)})
    add_once(sizes, std::min(bytes, walk.largest()));
  walk.run(sizes, {at});
}

}  // namespace

// The sizes add up to five or six times the largest.
Probe make_walk(const Settings& /*settings*/) { return {6 * kBufferTraffic, walk_all_sizes}; }

Probe make_sizes(const Settings& settings) { return make_walk(settings); }

Probe make_boundary(const Settings& settings) {
  const u64 at = round_up(settings.get("at", "3.5GiB", parse_bytes), kGranuleBytes);
  settings.require(at >= 2 * kBelowBoundary, "at", "it must be at least 4MiB");
  return {4 + (3 * kBufferTraffic), [at](MemoryContext& context) { walk_around(context, at); }};
}

}  // namespace vramwalk
