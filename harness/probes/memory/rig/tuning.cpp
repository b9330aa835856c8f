#include "probes/memory/rig/tuning.h"

#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

constexpr std::array kMainActions{Action::check, Action::rewrite};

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
    if (!std::exchange(is_filled_, true)) context_.launcher().run({Action::fill, piece_, pattern_});
    const Step step{action, piece_, pattern_, action == Action::rewrite ? kAllBits : 0};
    const Outcome outcome = context_.launcher().run(step);
    diagnose_and_repair(context_, step, outcome);
    saw_errors_ = !outcome.clean;
    pattern_ = flipped(pattern_, step.flip);
    return outcome.seconds;
  }

 private:
  MemoryContext& context_;
  Range piece_;
  Pattern pattern_;
  bool is_filled_ = false;
  bool saw_errors_ = false;
};

}  // namespace

LaunchShape find_fastest_shape(MemoryContext& context, std::span<const Action> actions) {
  constexpr double kLongestSeconds = 0.3;
  constexpr int kLeastRounds = 2;
  constexpr int kMostRounds = 6;
  constexpr double kClearGain = 0.97;
  if (context.info().kind == MemoryKind::host) return {};  // its threads have one way to work

  LaunchTimer timer(context);
  const LaunchShape before = context.launcher().shape();
  std::array<std::vector<double>, kLaunchShapes.size()> times;
  const Stopwatch watch;
  const auto time_in = [&](const LaunchShape& shape) {
    if (!timer.saw_errors()) context.launcher().set_shape(shape);
    return sum_of(actions, [&](Action action) { return timer.seconds_of(action); });
  };
  // A defect that any shape would meet is met in this one, which the self-check has proved.
  time_in(before);
  for (int round = 0; round < kMostRounds && !timer.saw_errors(); ++round) {
    if (round >= kLeastRounds && watch.seconds() * (round + 1) / round > kLongestSeconds) break;
    // The default comes last, so that clocks which are still rising favour no other.
    for (size_t index = kLaunchShapes.size(); index-- > 0;) times[index].push_back(time_in(kLaunchShapes[index]));
  }
  const LaunchShape last = context.launcher().shape();
  context.launcher().set_shape(before);
  if (timer.saw_errors()) return last;

  // Another shape must beat the best so far twice, which one lucky launch does not.
  size_t fastest = 0;
  for (size_t index = 0; index < times.size(); ++index) {
    std::ranges::sort(times[index]);
    if (times[index][1] < kClearGain * times[fastest][0]) fastest = index;
  }
  return kLaunchShapes[fastest];
}

LaunchShape find_fastest_shape(MemoryContext& context) { return find_fastest_shape(context, kMainActions); }

bool falls_short_of_copy(MemoryContext& context) {
  constexpr double kFairShare = 0.9;
  LaunchTimer timer(context);
  const Range piece = timer.piece();
  // Over less than this, the cache would serve the copy.
  if (context.info().kind == MemoryKind::host || piece.size() <= context.info().cache_bytes) return false;

  // A plain read needs as many bytes in flight as a check does, and leaves the finding of errors to the tests.
  const double reading = timer.seconds_of(Action::read);
  // The first copy leaves writes in the cache, which the second pays for as it would in a long run.
  driver_copy(context, piece);
  return driver_copy(context, piece).front() < kFairShare * reading;
}

}  // namespace vramwalk
