#pragma once

#include <deque>
#include <functional>
#include <span>
#include <stdexcept>

#include "base/stopwatch.h"
#include "probes/memory/rig/arena.h"
#include "probes/memory/rig/budget.h"
#include "probes/memory/rig/counter_buffer.h"
#include "probes/memory/rig/recent_touches.h"
#include "probes/progress_emitter.h"

namespace vramwalk {

// All access to the arena. It batches launches, keeps reads away from the cache, and has each launch proved.
// The next batch is queued before the last is waited for, so that the device does not idle while the host wakes.
class Launcher {
 public:
  // Long enough to hide the round trip to the host, and short enough that a hang or a fault is placed closely.
  static constexpr double kUsualBatchSeconds = 0.004;

  using OnOutcome = std::function<void(const Step&, Outcome&)>;

  Launcher(Device& device, CounterBuffer& counters, const Arena& arena, LaunchSizes launch_sizes,
           ProgressEmitter& emitter);

  // Steps lie within one allocation and are at most a launch long. `on_outcome` may use the launcher itself.
  // Throws where a launch is not proved, after reporting the errors that are.
  void run(std::span<const Step> steps, const OnOutcome& on_outcome);
  Outcome run(const Step& step);

  // Afterwards nothing of `range` is cached, and every earlier write has reached DRAM.
  void empty_cache_for(Range range, bool descending = false);

  // Returns the device's seconds for each.
  std::vector<double> run_driver_commands(std::span<const Command> commands, Range range, u64 moved_bytes);

  // Longer batches keep the device busier, and place a fault less closely. Each test starts with the usual length.
  void set_batch_seconds(double seconds) { batch_seconds_ = seconds; }

  [[nodiscard]] const ShapeChoice& shapes() const { return shapes_; }
  void set_shapes(const ShapeChoice& shapes) {
    shapes_ = shapes;
    emitter_.set_launch_shape(shapes.name());
  }

  // Host copies.
  std::vector<u32> read(Range range);
  std::vector<u32> read_words(std::span<const Sample> samples);
  void write_expected_words(std::span<const Sample> samples);

 private:
  struct Batch {
    std::vector<Step> steps;
    std::vector<size_t> asked_for;  // the others empty the cache
    CounterBuffer::PendingBatch pending;
    std::vector<Outcome> outcomes;
  };

  // What is left of a call to `run`.
  struct Work {
    std::span<const Step> steps;
    std::vector<Step> evictions;  // that must come before the first of them
  };

  const Step& next_step(Work& work) const;
  [[nodiscard]] bool may_follow(const Step& last, const Step& step) const;
  std::shared_ptr<Batch> queue_batch(Work& work);
  void finish_oldest();
  // Waits for what is queued. Then `work` is in flight alone.
  void run_alone(Range range, const std::function<void()>& work);
  [[nodiscard]] std::vector<Step> evictions_for(Range range, bool descending) const;
  [[nodiscard]] bool fits_in(std::span<const Step> batch, const Step& step) const;
  void remember(const Step& step);

  Device& device_;
  CounterBuffer& counters_;
  const Arena& arena_;
  LaunchSizes launch_sizes_;
  ProgressEmitter& emitter_;
  RecentTouches recent_;
  ShapeChoice shapes_;
  std::deque<std::shared_ptr<Batch>> queued_;
  Stopwatch since_oldest_began_;
  double batch_seconds_ = kUsualBatchSeconds;
  double batch_bytes_ = 0;
};

}  // namespace vramwalk
