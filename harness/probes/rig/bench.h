#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/random.h"
#include "core/stopwatch.h"
#include "probes/rig/launcher.h"

namespace vramwalk {

// Thrown between passes once the time is used up.
struct OutOfTime : std::exception {};

// What a probe works with: a device whose memory has been taken.
class Bench {
 public:
  // Throws where there is nothing to test.
  Bench(Device& device, const Job& job, Reporter& reporter);

  [[nodiscard]] const DeviceInfo& info() const { return device_.info(); }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] const Strides& strides() const { return strides_; }
  Launcher& launcher() { return launcher_; }
  CounterBuffer& counters() { return counters_; }
  Reporter& reporter() { return reporter_; }
  Random& random() { return random_; }

  void reseed(u64 seed) { random_ = Random(seed); }
  void stop_at(double seconds) { deadline_ = seconds; }
  [[nodiscard]] double seconds() const { return since_ready_.seconds(); }

  // One pass over `pass.range`, of any size. Errors are diagnosed and reported. Returns the device's seconds.
  double sweep(const Step& pass);

  // Diagnoses and reports a launch's errors, and leaves its range as a faultless launch would have.
  void settle(const Step& step, const Outcome& outcome);

  // Said once for each different message.
  void report_problem(const std::string& message);

 private:
  void report_shortfalls(const RunOptions& options, u64 arena_bytes);

  Device& device_;
  Reporter& reporter_;
  CounterBuffer counters_;
  u64 free_bytes_;
  Budget budget_;
  Arena arena_;
  Strides strides_;
  Launcher launcher_;
  Range range_;
  Random random_{0};
  Stopwatch since_ready_;
  std::optional<double> deadline_;
  std::vector<std::string> problems_;
};

}  // namespace vramwalk
