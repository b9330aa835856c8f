// The events in which the supervisor plans a run and follows its workers.
#pragma once

#include "model/format.h"
#include "model/job.h"

namespace vramwalk {

// The first event of every journal.
struct RunStarted {
  int format = kFormat;
  std::string version;
  std::string time;
  std::string suite_name;
  u64 seed = 0;
  PrivateText host{};
  Platform platform = Platform::linux_;
  std::string note{};  // the user's
};
VRAMWALK_EVENT(RunStarted, "run-started", format, version, time, suite_name, seed, host, platform, note)

// For --expect-gpus.
struct GpusCounted {
  u64 expected = 0;
  u64 found = 0;
  std::vector<std::string> unreached{};  // the PCI addresses of cards that the system has, and no back end

  [[nodiscard]] bool is_short() const { return found < expected; }
};
VRAMWALK_EVENT(GpusCounted, "gpus-counted", expected, found, unreached)

// A trial is one suite on one device in one environment. A card's trials run one after another.
struct TrialPlanned {
  Job job;
  std::string card;  // the id that all trials of one card share, through whichever driver
  std::string suite_name{};
  std::vector<std::string> tests{};
  std::vector<std::string> repeated_tests{};  // those that the suite marks to repeat
  std::optional<double> duration{};
  std::string if_clean{};
  std::optional<DeviceInfo> twin{};  // the same card through Vulkan
  bool may_fall_back = false;        // to the twin, where the kernels do not start
  bool wants_second_opinion = false;
  std::map<std::string, std::vector<std::string>> checks{};  // for each test, what it can find (model/coverage.h)
  bool tests_memory = true;                                  // so it takes the arena, and must check all of it
  bool is_optional = false;  // it is left out of the result where the device can run none of its tests
  bool lacks_twin = false;  // its memory would be tested through Vulkan if need be, but no such driver reaches the card
};
VRAMWALK_EVENT(TrialPlanned, "trial-planned", job, card, suite_name, tests, repeated_tests, duration, if_clean, twin,
               may_fall_back, wants_second_opinion, checks, tests_memory, is_optional, lacks_twin)

// "quick with A=1".
inline std::string describe_trial(const TrialPlanned& trial) {
  return trial.suite_name +
         (trial.job.environment.empty() ? "" : " with " + describe_environment(trial.job.environment));
}

// The trial's first worker is about to start.
struct TrialStarted {};
VRAMWALK_EVENT(TrialStarted, "trial-started")

// A worker starts that only reads the card's health, since the last one died before it could.
struct TelemetryWorkerStarted {};
VRAMWALK_EVENT(TelemetryWorkerStarted, "examining")

// A further worker takes up a trial after a fault or a hang.
struct WorkerRestarted {
  Recovery recovery;
};
VRAMWALK_EVENT(WorkerRestarted, "worker-restarted", recovery)

// How a worker's process ended.
VRAMWALK_ENUM(Ending, exited, aborted, crashed, killed, hung, silent, stopped)

// The last event of every worker.
struct WorkerEnded {
  Ending ending = Ending::exited;
  std::string message;
  std::string output;      // the end of what it printed
  bool bus_error = false;  // SIGBUS, which is how amdgpu ends a process that has read data marked as corrupt
};
VRAMWALK_EVENT(WorkerEnded, "worker-ended", ending, message, output, bus_error)

inline constexpr const char* kStoppedByFailFast = "--fail-fast";
inline constexpr const char* kStoppedByTimeout = "--timeout";

// The last event of a journal whose run was not killed.
struct RunEnded {
  std::string stopped_by;  // empty unless it was cut short
};
VRAMWALK_EVENT(RunEnded, "run-ended", stopped_by)

}  // namespace vramwalk
