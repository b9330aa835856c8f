#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.h"

namespace vramwalk {

inline constexpr u64 kMaxSuiteBytes = kMiB;
inline constexpr size_t kMaxSuiteTests = 1000;
// Each dot of a key nests a table, and the TOML parser recurses once for each.
inline constexpr std::ptrdiff_t kMaxSuiteDots = 10000;

// Steps of a run that no suite names.
inline constexpr const char* kSelfCheckName = "self-check";
inline constexpr const char* kNarrowingName = "narrowing";

// The key that says whether a test runs in the rounds after the first.
inline constexpr const char* kRepeatKey = "repeat";

// The value of one key of a test, and its line in the suite's file.
struct Setting {
  std::string value;
  u32 line = 0;  // zero where it comes from --set
};

// One [[test]] table. Which settings are valid is for the probe to say.
struct TestSpec {
  std::string name;  // unique in its suite
  Setting probe;
  bool repeat = true;  // in the rounds after the first
  std::map<std::string, Setting> settings;
};

// A suite as it was given: where it came from, for messages, and its TOML.
struct SuiteSource {
  std::string origin;
  std::string text;
};
VRAMWALK_FIELDS(SuiteSource, origin, text)

// A named list of tests, as its TOML file gives it.
struct Suite {
  std::string origin;
  std::string name;
  std::string description;
  std::optional<double> duration;
  std::string if_clean;  // what a pass means
  bool tries_overrides = false;
  bool tunes_shape = false;       // it always times the launch shapes, and not only where the default seems slow
  bool fits_duration = false;     // a shorter duration shortens its phases, and drops none
  bool wants_full_clock = false;  // of a GeForce's memory, which only Vulkan gets
  bool keeps_api = false;         // it is about CUDA or HIP themselves, so Vulkan does not stand in for an APU's memory
  std::vector<TestSpec> tests;
};

// Throws InputError with the line and the cause.
Suite parse_suite(const SuiteSource& source);

[[noreturn]] void refuse_suite_line(std::string_view origin, u32 line, std::string_view why);

// The files of suites/, each with its name as origin.
const std::vector<SuiteSource>& built_in_suites();

}  // namespace vramwalk
