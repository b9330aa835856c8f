#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enum.h"
#include "base/fields.h"
#include "base/units.h"
#include "model/device_info.h"
#include "model/gfx_targets.h"
#include "model/grid.h"
#include "model/suite.h"

namespace vramwalk {

// Which of the built-in NVIDIA images to load.
VRAMWALK_ENUM(ImageChoice, auto_, machine_code, ptx)

// When a card may be given work. One that gets none is checked passively: by what it reports of itself.
VRAMWALK_ENUM(LoadPolicy, always, if_idle, never)

// The options of a run that reach the workers.
struct RunOptions {
  std::optional<Size> size;
  std::optional<Range> range;
  std::optional<double> duration;
  u64 seed = 0;
  double hang_timeout = 30;
  double setup_timeout = 120;
  double min_coverage = 0.5;
  std::optional<double> max_celsius;
  bool fail_fast = false;
  ImageChoice image = ImageChoice::auto_;
  std::string shape;                            // a launch shape's name, "auto", or empty for the suite's own way
  std::vector<std::string> only_tests;          // all, where empty
  std::map<std::string, std::string> settings;  // each replaces that key in every test that takes it
  bool min_coverage_given = false;              // so it holds even with a size or a range
  bool until_stopped = false;                   // a stop is a normal end, and without a duration the only one
  u64 kept_samples = 0;                         // wrong words to keep, beside the few of each finding
  LoadPolicy load = LoadPolicy::always;
  std::string hip_library;  // a HIP runtime to load in place of the system's
  bool keeps_api = false;   // the memory is tested through CUDA or HIP, even where Vulkan would do better

  [[nodiscard]] bool is_health_check() const { return load != LoadPolicy::always; }
};
VRAMWALK_FIELDS(RunOptions, size, range, duration, seed, hang_timeout, setup_timeout, min_coverage, max_celsius,
                fail_fast, image, shape, only_tests, settings, min_coverage_given, until_stopped, kept_samples, load,
                hip_library, keeps_api)

// A suite's own duration is for the whole of it.
inline std::optional<double> duration_of(const Suite& suite, const RunOptions& options) {
  return options.duration || !options.only_tests.empty() ? options.duration : suite.duration;
}

// Only a user who shortens a whole timed suite has tests dropped. Otherwise each runs once, however long that takes.
inline std::optional<double> time_limit_of(const Suite& suite, const RunOptions& options) {
  const bool is_shortened = suite.duration && !suite.fits_duration && options.duration < suite.duration;
  return is_shortened && options.only_tests.empty() ? options.duration : std::nullopt;
}

// Of a wait or a load. A tenth of the duration for each leaves room for the passes between them.
inline double longest_phase_of(const Suite& suite, const RunOptions& options) {
  const auto duration = duration_of(suite, options);
  return duration && suite.fits_duration ? *duration / 10 : kMaxSeconds;
}

// A fault is narrowed to a piece of at most this size.
inline constexpr u64 kNarrowBytes = 16 * kMiB;

// Memory that a worker goes through in small pieces, to find where an earlier worker faulted.
struct FaultSearchRange {
  Range range;
  bool descending = false;
};
VRAMWALK_FIELDS(FaultSearchRange, range, descending)

// What a worker takes over from those that faulted before it.
struct Recovery {
  std::vector<FaultSearchRange> fault_search;  // to be touched first, one small piece at a time
  std::vector<Range> suspect;                  // to be tested in small pieces
  std::vector<Range> avoid;                    // never to be touched
  std::vector<std::string> finished_tests;
  double elapsed_seconds = 0;         // under test
  std::optional<u64> log_position{};  // up to which the system's log has been read
  u64 round = 1;                      // that was cut short
  GridCells grid{};
  u64 largest_buffer_bytes = 0;  // of that grid
  bool uses_twin = false;        // as they did, so that an offset means the same
  bool follows_reset = false;    // by Windows
};
VRAMWALK_FIELDS(Recovery, scout, suspect, avoid, finished_tests, elapsed_seconds, log_position, round, grid,
                largest_buffer_bytes, uses_twin, follows_reset)

// Why a suite is run: the user asked for it; it tries a value of the override unasked; it repeats without
// the override what went wrong with one; or it repeats through Vulkan what did not start, or through the other API what
// failed; or it times a pair that seemed slow again, while all other cards are idle.
VRAMWALK_ENUM(Purpose, asked, exploring, control, fallback, second_opinion, retiming)

// What one worker process is to do: list a back end's devices, or (given a suite) test one of them.
struct Job {
  DeviceInfo device;
  std::optional<SuiteSource> suite{};
  RunOptions options{};
  u32 host_memory_users = 1;  // workers of this run that take their arena from the host's memory
  Recovery recovery{};
  Environment environment{};
  Purpose purpose = Purpose::asked;
  bool telemetry_only = false;                // a trial's worker only reads the card's health; a listing reads it too
  std::vector<DeviceInfo> peers{};            // the second card of a pair, which no other job has meanwhile
  std::vector<std::string> left_to_others{};  // tests of the suite that other jobs run
  // The same card through Vulkan, for the tests of the memory: of an APU, or of a card whose clock CUDA holds down.
  std::optional<DeviceInfo> memory_twin{};
};
VRAMWALK_FIELDS(Job, device, suite, options, host_memory_users, recovery, environment, purpose, examines, peers,
                left_to_others, memory_twin)

// Whether HIP is told that the card is another chip than it is.
inline bool is_overridden(const Job& job) {
  return job.device.obeys_overrides() && std::ranges::any_of(job.environment, [&](const Variable& variable) {
           return is_override_variable(variable.name) && variable.value &&
                  target_named_by(*variable.value) != job.device.chip;
         });
}

}  // namespace vramwalk
