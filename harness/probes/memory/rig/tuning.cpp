#include "probes/memory/rig/tuning.h"

#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

// Times single launches over one piece of the tested range, so that a slow place holds all of them up alike.
class LaunchTimer {
 public:
  explicit LaunchTimer(MemoryContext& context)
      : context_(context),
        piece_(std::ranges::max(context.pieces(), {}, &Range::size)),
        pattern_(random_pattern(context.random())) {}

  [[nodiscard]] Range piece() const { return piece_; }
  // Counting errors takes time, so from then on the times say nothing of the shape.
  [[nodiscard]] bool saw_errors() const { return saw_errors_; }

  double seconds_of(Action action) {
    if (saw_errors_) return 0;
    if (!checksum_) checksum_ = context_.launcher().run({Action::fill_and_sum, piece_, pattern_}).checksum;
    // A rewrite stores what it read, so that the checksum stays true.
    const Step step{action, piece_, pattern_};
    const Outcome outcome = context_.launcher().run(step);
    const bool sums_wrong = action == Action::checksum && outcome.checksum != checksum_;
    saw_errors_ = sums_wrong || !outcome.clean;
    diagnose_and_repair(context_, step, outcome);
    if (sums_wrong) locate_errors(context_, piece_, pattern_);
    return outcome.seconds;
  }

 private:
  MemoryContext& context_;
  Range piece_;
  Pattern pattern_;
  std::optional<u64> checksum_;  // once the piece is filled
  bool saw_errors_ = false;
};

using TimesByShape = std::array<std::vector<double>, kLaunchShapes.size()>;

// Another shape must beat the best so far twice, which one lucky launch does not.
LaunchShape fastest_of(TimesByShape times) {
  constexpr double kClearGain = 0.97;
  size_t fastest = 0;
  for (size_t index = 0; index < times.size(); ++index) {
    std::ranges::sort(times[index]);
    if (times[index][1] < kClearGain * times[fastest][0]) fastest = index;
  }
  return kLaunchShapes[fastest];
}

// Each half of the result is timed by the sum of its actions.
ShapeChoice time_shapes(MemoryContext& context, const std::vector<Action>& of_check,
                        const std::vector<Action>& of_checksum) {
  constexpr double kLongestSeconds = 0.3;
  constexpr int kLeastRounds = 2;
  constexpr int kMostRounds = 6;
  if (context.info().kind == MemoryKind::host) return {};  // its threads have one way to work

  LaunchTimer timer(context);
  const auto time_in = [&](const ShapeChoice& shapes, const std::vector<Action>& actions) {
    if (!timer.saw_errors()) context.launcher().set_shapes(shapes);
    return sum_of(actions, [&](Action action) { return timer.seconds_of(action); });
  };
  const ShapeChoice before = context.launcher().shapes();
  const Stopwatch watch;
  // A defect that any shape would meet is met in these, which the self-check has proved.
  time_in(before, of_check);
  time_in(before, of_checksum);
  TimesByShape check_times;
  TimesByShape checksum_times;
  for (int round = 0; round < kMostRounds && !timer.saw_errors(); ++round) {
    if (round >= kLeastRounds && watch.seconds() * (round + 1) / round > kLongestSeconds) break;
    // The default comes last, so that clocks which are still rising favour no other.
    for (size_t index = kLaunchShapes.size(); index-- > 0;) {
      const ShapeChoice shapes{kLaunchShapes[index], kLaunchShapes[index]};
      check_times[index].push_back(time_in(shapes, of_check));
      checksum_times[index].push_back(time_in(shapes, of_checksum));
    }
  }
  const ShapeChoice last = context.launcher().shapes();
  context.launcher().set_shapes(before);
  return timer.saw_errors() ? last : ShapeChoice{fastest_of(check_times), fastest_of(checksum_times)};
}

}  // namespace

ShapeChoice find_fastest_shapes(MemoryContext& context) {
  return time_shapes(context, {Action::fill, Action::check, Action::rewrite}, {Action::checksum});
}

LaunchShape find_fastest_read_shape(MemoryContext& context) {
  return time_shapes(context, {}, {Action::read}).checksum;
}

bool needs_tuning(MemoryContext& context) {
  constexpr double kFairShare = 0.9;
  // From here on, `check` may lack bytes in flight although the plain read, which has fewer registers, does not.
  constexpr double kFastCardGbps = 4000;
  if (context.info().peak_gbps >= kFastCardGbps) return true;
  LaunchTimer timer(context);
  const Range piece = timer.piece();
  // Over less than this, the cache would serve the copy.
  if (context.info().kind == MemoryKind::host || piece.size() <= context.info().cache_bytes) return false;

  // A plain read leaves the finding of errors to the tests.
  const double reading = timer.seconds_of(Action::read);
  // The first copy leaves writes in the cache, which the second pays for as it would in a long run.
  driver_copy(context, piece);
  return driver_copy(context, piece).front() < kFairShare * reading;
}

}  // namespace vramwalk
