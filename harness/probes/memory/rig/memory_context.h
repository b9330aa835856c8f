#pragma once

#include <span>

#include "probes/memory/rig/blame.h"
#include "probes/memory/rig/launcher.h"
#include "probes/memory/rig/spill_watch.h"
#include "probes/probe_context.h"

namespace vramwalk {

// What passes.cpp remembers from one pass to the next.
struct PassRecord {
  Words latest_key{};                       // of hashed data
  std::array<RangeSet, 2> by_polarity;      // where that data, and its complement, were checked
  std::map<Action, double> hashed_seconds;  // of the best pass over the whole range
  bool has_noted_compression = false;
  bool has_written_rest = false;  // of the arena, outside the tested range
};

// What a memory probe gets beside what every probe gets: the device's memory, taken as one arena, and the launcher that
// reaches it.
class MemoryContext : public ProbeContext {
 public:
  // Unless the user has said how much, it takes at most `most_bytes`. Throws where there is nothing to test.
  MemoryContext(const ProbeContext& probe, const Job& job, u64 most_bytes = kMaxSize);

  [[nodiscard]] const Arena& arena() const { return arena_; }
  Arena& arena() { return arena_; }
  // The part of the arena to test, whole and cut into launches.
  [[nodiscard]] Range range() const { return range_; }
  [[nodiscard]] std::vector<Range> pieces() const { return pieces(range_); }
  [[nodiscard]] std::vector<Range> pieces(Range range) const {
    return arena_.pieces(range, launch_sizes_.launch_bytes);
  }
  // The same for scattered accesses, whose launches span less.
  [[nodiscard]] std::vector<Range> scattered_pieces(Range range) const {
    return arena_.pieces(range, launch_sizes_.scattered_bytes);
  }
  [[nodiscard]] u64 arena_bytes() const { return arena_bytes_; }
  [[nodiscard]] u64 held_bytes() const { return held_bytes_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }
  [[nodiscard]] const Recovery& recovery() const { return recovery_; }
  // Of the arena, to the host's RAM.
  [[nodiscard]] u64 spilled_bytes();
  [[nodiscard]] const LaunchSizes& launch_sizes() const { return launch_sizes_; }
  Launcher& launcher() { return launcher_; }
  CounterBuffer& counters() { return counters_; }
  PassRecord& passes() { return passes_; }
  Blame& blame() { return blame_; }
  // Where the commit limit of Windows is why the arena is not whole.
  void report_missing_commit();

 private:
  void report_paging();
  void report_shortfalls(const RunOptions& options);

  Recovery recovery_;
  CounterBuffer counters_;
  u64 free_bytes_;
  Budget budget_;
  SpillWatch spill_watch_;
  Arena arena_;
  u64 held_bytes_;
  u64 arena_bytes_;
  LaunchSizes launch_sizes_;
  Launcher launcher_;
  Range range_;
  PassRecord passes_;
  Blame blame_;
};

}  // namespace vramwalk
