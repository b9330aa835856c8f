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

// One kernel must be clearly faster twice, which one lucky launch is not, and the kernels together must be faster.
// The margin is on each kernel: on their sum, a close call could move one rate by more than `compare` allows.
bool is_better(const KernelTimes& shape, const KernelTimes& other) {
  constexpr double kClearGain = 0.97;
  bool has_clear_gain = false;
  double saved_seconds = 0;
  for (auto [action, seconds] : shape) {
    std::ranges::sort(seconds);
    const double to_beat = std::ranges::min(other.at(action));
    has_clear_gain = has_clear_gain || seconds[1] < kClearGain * to_beat;
    saved_seconds += to_beat - seconds[0];
  }
  return has_clear_gain && saved_seconds > 0;
}

// Each half of the result is chosen by the times of its own actions.
ShapeChoice time_shapes(MemoryContext& context, const std::vector<Action>& of_check,
                        const std::vector<Action>& of_checksum) {
  constexpr double kLongestSeconds = 0.3;
  constexpr int kLeastRounds = 2;
  constexpr int kMostRounds = 6;
  if (context.info().kind == MemoryKind::host) return {};  // its threads have one way to work

  LaunchTimer timer(context);
  const auto time_in = [&](const ShapeChoice& shapes, const std::vector<Action>& actions, KernelTimes& times) {
    if (!timer.saw_errors()) context.launcher().set_shapes(shapes);
    for (const Action action : actions) times[action].push_back(timer.seconds_of(action));
  };
  const ShapeChoice before = context.launcher().shapes();
  const Stopwatch watch;
  // A defect that any shape would meet is met in these, which the self-check has proved.
  KernelTimes first_times;
  time_in(before, of_check, first_times);
  time_in(before, of_checksum, first_times);
  TimesByShape check_times;
  TimesByShape checksum_times;
  for (int round = 0; round < kMostRounds && !timer.saw_errors(); ++round) {
    if (round >= kLeastRounds && watch.seconds() * (round + 1) / round > kLongestSeconds) break;
    // The default comes last, so that clocks which are still rising favour no other.
    for (size_t index = kLaunchShapes.size(); index-- > 0;) {
      const ShapeChoice shapes{kLaunchShapes[index], kLaunchShapes[index]};
      time_in(shapes, of_check, check_times[index]);
      time_in(shapes, of_checksum, checksum_times[index]);
    }
  }
  const ShapeChoice last = context.launcher().shapes();
  context.launcher().set_shapes(before);
  return timer.saw_errors() ? last : ShapeChoice{fastest_of(check_times), fastest_of(checksum_times)};
}

}  // namespace

LaunchShape fastest_of(const TimesByShape& times) {
  size_t fastest = 0;
  for (size_t index = 1; index < times.size(); ++index) {
    if (is_better(times[index], times[fastest])) fastest = index;
  }
  return kLaunchShapes[fastest];
}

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
