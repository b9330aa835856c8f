#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "core/random.h"
#include "core/stopwatch.h"
#include "probes/rig/launcher.h"
#include "probes/rig/spill_watch.h"

namespace vramwalk {

// Thrown between passes once the time is used up.
struct OutOfTime : std::exception {};

// What a probe works with: a device whose memory has been taken.
class Bench {
 public:
  // Throws where there is nothing to test.
  Bench(Device& device, const Job& job, Reporter& reporter);

  [[nodiscard]] const DeviceInfo& info() const { return device_.info(); }
  Device& device() { return device_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  Arena& arena() { return arena_; }
  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] u64 arena_bytes() const { return arena_bytes_; }
  [[nodiscard]] u64 held_bytes() const { return held_bytes_; }
  [[nodiscard]] const Strides& strides() const { return strides_; }
  Launcher& launcher() { return launcher_; }
  CounterBuffer& counters() { return counters_; }
  Reporter& reporter() { return reporter_; }
  Random& random() { return random_; }

  void reseed(u64 seed) { random_ = Random(seed); }
  void stop_at(double seconds) { deadline_ = seconds; }
  // Under test.
  [[nodiscard]] double seconds() const { return reporter_.clock().seconds(); }

  // A wait or a load that is to last so long, shortened to fit a short run.
  [[nodiscard]] double phase_seconds(double wanted) const { return std::min(wanted, longest_phase_); }
  void limit_phases(double seconds) { longest_phase_ = seconds; }
  // Throws OutOfTime.
  void check_time() const;
  // Waits, without looking dead.
  void idle(double seconds);

  // The tested range, in launches.
  [[nodiscard]] std::vector<Range> pieces() const { return arena_.pieces(range_, strides_.launch_bytes); }

  // One pass over `pass.range`, of any size. Errors are settled. Returns the device's seconds: of each launch, or in
  // all.
  std::vector<double> timed_sweep(const Step& pass, Signature stored_wrong = Signature::disturbed);
  double sweep(const Step& pass, Signature stored_wrong = Signature::disturbed) {
    const std::vector<double> seconds = timed_sweep(pass, stored_wrong);
    return std::reduce(seconds.begin(), seconds.end());
  }

  // Fills `range`, and checks it in both polarities. Returns the rate.
  double check_afresh(Range range);

  // Does what every pass needs, unless earlier tests have: checks the range in both polarities, and shows that no write
  // to the rest of the arena lands in it. A test that would smear a known error about begins with this.
  void ensure_checked();

  // Diagnoses and reports a launch's errors, and leaves its range as a faultless launch would have.
  // `stored_wrong` is the signature of a word that stays wrong until it is rewritten.
  void settle(const Step& step, const Outcome& outcome, Signature stored_wrong = Signature::disturbed);

  // After a wrong checksum: finds the wrong words, or else reports the whole range.
  void locate_errors(Range range, const Pattern& pattern);

  // These give up the arena: for allocations of these sizes, of which it returns the bytes that were granted;
  // for one allocation, if it is granted; for the same arena in a new context; and to take it again.
  u64 hold_buffers(const std::vector<u64>& sizes);
  bool hold_one_buffer(u64 bytes) { return hold_buffers({bytes}) == bytes; }
  void renew_context();
  void hold_arena();

  // Between tests.
  void look_for_spill() { reporter_.count_spilled(spill_watch_.spilled_bytes(arena_)); }

  // Said once for each different message.
  void report_problem(const std::string& message);

 private:
  void report_shortfalls(const RunOptions& options);
  void look_for_compression(const Step& pass, double seconds);

  Device& device_;
  Reporter& reporter_;
  CounterBuffer counters_;
  u64 free_bytes_;
  Budget budget_;
  SpillWatch spill_watch_;
  Arena arena_;
  u64 held_bytes_;
  u64 arena_bytes_;
  Strides strides_;
  Launcher launcher_;
  Range range_;
  Random random_{0};
  std::optional<double> deadline_;
  double longest_phase_ = kMaxSeconds;
  std::vector<std::string> problems_;
  std::map<Action, double> hashed_seconds_;  // of the best pass over the whole range
  bool has_noted_compression_ = false;
  bool has_written_rest_ = false;
};

}  // namespace vramwalk
