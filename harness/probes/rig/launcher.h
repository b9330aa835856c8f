#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "probes/rig/arena.h"
#include "probes/rig/budget.h"
#include "probes/rig/counter_buffer.h"
#include "probes/rig/recent_touches.h"
#include "probes/rig/reporter.h"

namespace vramwalk {

// All access to the arena. It batches launches, keeps reads away from the cache, and has each launch proved.
class Launcher {
 public:
  // Long enough to hide the round trip to the host, and short enough that a hang or a fault is placed closely.
  static constexpr double kUsualBatchSeconds = 0.004;

  using OnOutcome = std::function<void(const Step&, Outcome&)>;

  Launcher(Device& device, CounterBuffer& counters, const Arena& arena, Strides strides, Reporter& reporter);

  // Steps lie within one allocation and are at most a launch long. `on_outcome` may use the launcher itself.
  // Throws where a launch is not proved, after reporting the errors that are.
  void run(std::span<const Step> steps, const OnOutcome& on_outcome);
  Outcome run(const Step& step);

  // Afterwards nothing of `range` is cached, and every earlier write has reached DRAM.
  void empty_cache_for(Range range, bool descending = false);

  // Returns the device's seconds for each.
  std::vector<double> run_driver_commands(std::span<const Command> commands, Range range, u64 moved_bytes);

  // Longer batches keep the device busier, and place a fault less closely.
  void set_batch_seconds(double seconds) { batch_seconds_ = seconds; }

  // Host copies.
  std::vector<u32> read(Range range);
  std::vector<u32> read_words(std::span<const Sample> samples);
  void write_expected_words(std::span<const Sample> samples);

 private:
  [[nodiscard]] std::vector<Step> evictions_for(Range range, bool descending) const;
  [[nodiscard]] bool fits_in(std::span<const Step> batch, const Step& step) const;
  void remember(const Step& step);
  std::vector<Outcome> run_batch(std::span<const Step> batch);

  Device& device_;
  CounterBuffer& counters_;
  const Arena& arena_;
  Strides strides_;
  Reporter& reporter_;
  RecentTouches recent_;
  double batch_seconds_ = kUsualBatchSeconds;
  double batch_bytes_ = 0;
};

}  // namespace vramwalk
