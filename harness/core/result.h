#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/event.h"

namespace vramwalk {

// In rising order of precedence.
enum class Verdict : std::uint8_t { pass, degraded, incomplete, fail };

inline constexpr int kExitBadInput = 2;

enum class FindingKind : std::uint8_t { corruption, counter_corruption, fault, hang, slow };

struct Slowness {
  double gbps = 0;
  double typical_gbps = 0;
  double share = 0;
  bool expected = false;  // part of the card's design
};

struct Finding {
  FindingKind kind = FindingKind::corruption;
  Range range;
  std::string test{};
  std::string message{};
  std::optional<BadRange> errors{};
  std::optional<Slowness> slowness{};
};

enum class TestStatus : std::uint8_t { not_run, started, finished };

struct TestResult {
  TestStatus status = TestStatus::not_run;
  TestFinished totals;
};

struct DeviceResult {
  DeviceInfo info;
  Verdict verdict = Verdict::incomplete;
  std::optional<ArenaTaken> arena;
  std::vector<Range> tested;
  u64 rounds = 0;
  u64 moved_bytes = 0;
  std::vector<TestResult> tests;
  std::vector<Finding> findings;
  std::vector<std::string> problems;
  std::string driver_output;  // where the worker ended badly
  std::vector<SpeedBin> speeds;
  std::optional<double> typical_gbps;
  std::vector<Rate> rates;

  [[nodiscard]] u64 tested_bytes() const { return total_bytes(tested); }
};

struct Result {
  RunStarted run;
  Verdict verdict = Verdict::incomplete;
  double seconds = 0;
  std::vector<DeviceResult> devices;
  std::vector<MissingBackend> missing_backends;
  std::vector<std::string> problems;
};

// What `list` shows.
struct Inventory {
  std::vector<DeviceInfo> gpus;
  std::optional<DeviceInfo> host;
  std::vector<MissingBackend> missing_backends;
};

const char* name_of(Verdict verdict);
const char* name_of(FindingKind kind);
const char* name_of(TestStatus status);
int exit_code_of(Verdict verdict);
Verdict verdict_of(const Finding& finding);

}  // namespace vramwalk
