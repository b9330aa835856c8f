// Everything that is known about a run. Workers emit events, the journal keeps them, and analysis reads them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/bad_range.h"
#include "core/explanation.h"
#include "core/host_limit.h"
#include "core/job.h"

namespace vramwalk {

inline constexpr int kFormatVersion = 1;
inline constexpr int kRulesRevision = 3;

// A bin is slow below this share of the rate of good memory, timed at the same moment.
inline constexpr double kSlowShare = 0.88;

struct SpeedBin {
  Range range;
  double gbps = 0;   // the best that was seen
  double share = 1;  // of the rate of good memory
  bool slow = false;
};

struct Rate {
  std::string name;
  double gbps = 0;
  std::optional<double> noise{};  // as a share of it; none where it was measured once
};

struct LatencyBin {
  Range range;
  double nanoseconds = 0;
};

enum class SizeOutcome : std::uint8_t { unfinished, right, slow, failed };

// One buffer of this size, filled, checksummed and timed.
struct SizeStep {
  u64 bytes = 0;
  SizeOutcome outcome = SizeOutcome::unfinished;
  double gbps = 0;
  bool in_cache = false;  // so the rate is the cache's
};

struct RunStarted {
  int format = kFormatVersion;
  std::string version;
  std::string time;
  std::string suite_name;
  u64 seed = 0;
  PrivateText host{};
};

// A trial is one suite on one device in one environment. A card's trials run one after another.
struct TrialPlanned {
  Job job;
  std::string card;  // the id of the device whose turn it waits for
  std::string suite_name{};
  std::vector<std::string> tests{};
  std::optional<double> duration{};
  std::string if_clean{};
  std::optional<DeviceInfo> twin{};  // the same card through Vulkan
  bool may_fall_back = false;        // to the twin, where the kernels do not start
  bool wants_second_opinion = false;
  // A stored run keeps its verdict, so a rule of judgement that came later is not applied to it. Revision 2 judges the
  // card's state at the start, slowdowns and link errors, and allows for programs that cannot be seen. Revision 3 asks
  // for both polarities and for time under test.
  int rules_revision = 1;
  std::map<std::string, std::vector<std::string>> checks{};  // for each test, what it can find (core/coverage.h)
};

struct TrialStarted {};

// The run is to reproduce this log.
struct LogExplained {
  Explanation explanation;
};

// Worth telling, and no reason to doubt the verdict.
struct Note {
  std::string message;
};

struct DeviceFound {
  DeviceInfo info;
};

struct KernelsLoaded {};

struct ArenaTaken {
  std::string image;
  u64 free_bytes = 0;
  u64 headroom_bytes = 0;  // left for a display or for the host
  u64 arena_bytes = 0;
  Range range;  // the part to test
};

struct TestStarted {
  std::string test;
};

// A trial's totals are the sum of these.
struct TestFinished {
  std::string test;
  double seconds = 0;
  double device_seconds = 0;
  u64 moved_bytes = 0;
  u64 runs = 1;  // that came to their end

  void add(const TestFinished& more) {
    seconds += more.seconds;
    device_seconds += more.device_seconds;
    moved_bytes += more.moved_bytes;
    runs += more.runs;
  }
};

struct TestSkipped {
  std::string test;
  std::string reason;
};

// Sent before and after every piece of device work, so that the last one says what a dead worker was doing.
struct Progress {
  std::string test;
  std::string step;
  std::optional<Range> in_flight;
  u64 round = 1;
  double done = 0;  // share of the first round
  u64 moved_bytes = 0;
  std::vector<Range> tested;     // written, read back from DRAM and compared
  std::vector<Range> scouted{};  // touched without a fault, while narrowing one
  std::string launch_shape{};    // empty until the memory is taken
  u64 spilled_bytes = 0;         // of the arena, the most that the driver has moved to the host
  std::vector<Range> in_both_polarities{};
  double seconds = 0;  // under test, with those of earlier workers
};

struct ErrorsFound {
  std::vector<BadRange> ranges;
};

// The memory that holds the kernels' counters, outside the arena, gave wrong data.
struct CountersCorrupted {
  BadRange errors;
};

struct SpeedsMeasured {
  std::vector<SpeedBin> bins;
};

struct RatesMeasured {
  std::vector<Rate> rates;
};

struct LatenciesMeasured {
  std::vector<LatencyBin> bins;
};

// Sent before and after each step.
struct SizeTried {
  SizeStep step;
  u64 largest_bytes = 0;  // that can be allocated
};

struct HostLimitsRead {
  std::vector<HostLimit> limits;
};

// The host, not the card, stood in the way.
struct HostLimitReached {
  std::string message;
};

// A checked computation came out wrong in so many launches, though the data in memory was right.
struct Miscalculated {
  u64 launches = 0;
  std::string test{};
  u64 round = 1;
  Moment first_seen{};
};

// The rate of full-rate traffic, about once a second.
struct LoadMeasured {
  double gbps = 0;
};

struct SensorsRead {
  Sensors sensors;
};

// At the start, on every change, and at the end.
struct HealthRead {
  Health health;
  std::optional<u64> log_position;  // in the kernel's log, where that is readable
  bool is_last = false;
};

// An Xid, or a line of the kernel's log about this card, as the rules of `explain` read it.
struct DriverReported {
  std::string text;
  std::string meaning;
  std::string cause;
  u32 weight = 0;
  std::string action;
  // "fail", "degraded" or "note". The first journals lack it, and are judged by cause and weight.
  std::string verdict{};
};

// A worker starts that only reads the card's health, since the last one died before it could.
struct Examining {};

// Something asked for could not be done or proved.
struct Problem {
  std::string message;
  bool blocks_fallback = false;  // it is not that the kernels do not load, so Vulkan is no way round it
};

struct DeviceFailed {
  std::string message;
  bool timed_out = false;  // the launch hung, and the driver ended it
  bool by_ecc = false;
};

struct WorkerFinished {};

enum class Ending : std::uint8_t { exited, aborted, crashed, killed, hung, silent, stopped };

struct WorkerEnded {
  Ending ending = Ending::exited;
  std::string message;
  std::string output;      // the end of what it printed
  bool bus_error = false;  // SIGBUS, which is how amdgpu ends a process that has read data marked as corrupt
};

struct WorkerRestarted {
  Recovery recovery;
};

struct RunEnded {
  std::string stopped_by;  // empty unless it was cut short
};

using Event =
    std::variant<RunStarted, MissingBackend, DeviceFound, ArenaTaken, TestStarted, TestFinished, Progress, ErrorsFound,
                 CountersCorrupted, SpeedsMeasured, RatesMeasured, LatenciesMeasured, SizeTried, Problem, DeviceFailed,
                 WorkerFinished, WorkerEnded, WorkerRestarted, RunEnded, TrialPlanned, TrialStarted, LogExplained, Note,
                 KernelsLoaded, HostLimitsRead, HostLimitReached, TestSkipped, Miscalculated, LoadMeasured, SensorsRead,
                 HealthRead, DriverReported, Examining>;

// These come from a thread of their own, so they are no sign that the tests are alive.
inline bool is_telemetry(const Event& event) {
  return std::holds_alternative<SensorsRead>(event) || std::holds_alternative<HealthRead>(event) ||
         std::holds_alternative<DriverReported>(event);
}

using EventSink = std::function<void(const Event&)>;

// One line of the journal.
struct Record {
  double seconds = 0;
  std::string device;  // the trial: a device's id, with "#2" and so on after its first; empty for the run as a whole
  Event event;
};

}  // namespace vramwalk
