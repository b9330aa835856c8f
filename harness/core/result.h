#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/coverage.h"
#include "core/event.h"

namespace vramwalk {

// In rising order of precedence.
enum class Verdict : std::uint8_t { pass, degraded, incomplete, fail };

inline constexpr int kExitBadInput = 2;

enum class FindingKind : std::uint8_t {
  corruption,
  counter_corruption,
  fault,
  hang,
  slow,
  target_mismatch,
  host_limit,
  miscalculation,
  uncorrectable,
  corrected,
  remap_failed,
  remap_pending,
  hardware_event,
  hardware_warning,
  rate_drop,
  throttling,
  slowdown,
  low_rate,
  link_errors
};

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
  bool intermittent = false;  // a fault that did not come back
  u64 round = 1;
  std::string rerun{};  // a command line
  std::optional<Moment> first_seen{};
  std::string action{};  // what to do about it
  std::string cause{};   // of a hardware event, in the words of `explain`
};

enum class TestStatus : std::uint8_t { not_run, started, finished, skipped };

struct TestResult {
  TestStatus status = TestStatus::not_run;
  TestFinished totals;
  std::string reason{};  // for skipping it
};

// How far a trial got, or what ended it.
enum class TrialOutcome : std::uint8_t {
  not_run,
  absent,
  not_loaded,
  unfinished,
  crashed,
  hung,
  faulted,
  wrong_data,
  passed
};

// Of one trial.
struct DeviceResult {
  DeviceInfo info;
  TrialPlanned plan;
  TrialOutcome outcome = TrialOutcome::not_run;
  bool loaded = false;  // the kernels
  bool counts = true;   // towards the run's verdict
  Verdict verdict = Verdict::incomplete;
  std::optional<ArenaTaken> arena;
  std::vector<Range> tested;
  u64 spilled_bytes = 0;           // that the driver moved to the host
  u64 unplaced_spilled_bytes = 0;  // those of them that lie somewhere in `tested`
  std::string launch_shape;        // empty where no kernel was launched, or the journal does not say
  u64 rounds = 0;
  u64 moved_bytes = 0;
  std::vector<TestResult> tests;
  std::vector<Finding> findings;
  std::vector<std::string> problems;
  std::string driver_output;  // where the worker ended badly
  std::vector<SpeedBin> speeds;
  std::optional<double> typical_gbps;
  std::vector<Rate> rates;
  std::vector<LatencyBin> latencies;
  std::vector<SizeStep> sizes;
  u64 largest_buffer_bytes = 0;
  std::vector<std::string> clues;  // what the findings have in common
  std::optional<u64> real_capacity_bytes;
  u64 restarts = 0;
  std::vector<HostLimit> host_limits;
  Health health;  // as last read
  Counters counters_before;
  std::vector<TimePoint> timeline;
  Sensors peak;
  std::vector<std::string> notes;
  Coverage asked;
  Coverage proved;

  // Older journals have neither polarities nor time under test.
  [[nodiscard]] bool has_coverage() const { return plan.rules_revision >= 3; }
  [[nodiscard]] u64 tested_bytes() const { return subtract_or_zero(total_bytes(tested), unplaced_spilled_bytes); }
  [[nodiscard]] bool lacks_ecc_counts() const;
  [[nodiscard]] bool appeared() const { return outcome > TrialOutcome::absent; }
  [[nodiscard]] bool passed_self_check() const {
    return !tests.empty() && tests.front().status == TestStatus::finished;
  }
  [[nodiscard]] bool has(FindingKind kind) const;
  [[nodiscard]] std::optional<u64> first_failing_size() const;
  [[nodiscard]] std::optional<u64> first_slow_size() const;
};

// The values of HSA_OVERRIDE_GFX_VERSION under which one card passed.
struct SafeOverrides {
  std::string card;
  std::string chip;
  std::vector<std::string> values{};  // "unset" among them
  std::optional<std::string> recommended{};
  std::string advice{};
};

// What a failure through CUDA or HIP and the same test through Vulkan come to.
struct SecondOpinion {
  std::string first;  // device ids
  std::string second;
  std::string points_to;  // card, stack or unknown
  std::string sentence;
};

struct Result {
  RunStarted run;
  Verdict verdict = Verdict::incomplete;
  double seconds = 0;
  std::vector<DeviceResult> devices;
  std::vector<MissingBackend> missing_backends;
  std::vector<std::string> problems;
  std::vector<std::string> notes;
  std::vector<SafeOverrides> safe_overrides;
  std::vector<SecondOpinion> second_opinions;
  std::optional<Explanation> explanation;
  std::optional<Conclusion> conclusion;
  Gaps gaps;  // empty unless the verdict is pass or degraded
};

// What `list` shows.
struct Inventory {
  std::vector<DeviceInfo> gpus;          // one for each card
  std::map<std::string, Health> health;  // by id, where it was asked for
  std::vector<DeviceInfo> twins;         // the same cards through further drivers
  std::vector<DeviceInfo> named_only;    // software devices, and cards that the user has hidden from CUDA or HIP
  std::optional<DeviceInfo> host;
  std::vector<MissingBackend> missing_backends;
  std::vector<std::string> unreached;  // a sentence for each card that the kernel has, and no back end
  Environment kept_overrides;          // inherited, and harmless
  std::vector<std::string> notes;

  [[nodiscard]] Health health_of(const DeviceInfo& gpu) const {
    return health.contains(gpu.id()) ? health.at(gpu.id()) : Health{};
  }
  [[nodiscard]] std::vector<std::string> twins_of(const DeviceInfo& gpu) const;
  // For a listing, in which a card that cannot be tested is no more than a note.
  [[nodiscard]] std::vector<std::string> all_notes() const;
};

const char* name_of(Verdict verdict);
const char* name_of(FindingKind kind);
const char* heading_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);
const char* name_of(TestStatus status);
const char* name_of(TrialOutcome outcome);
const char* name_of(Reproduction outcome);
const char* name_of(SizeOutcome outcome);
int exit_code_of(Verdict verdict);
Verdict verdict_of(const Finding& finding);

// Whether it is there whenever one looks, and owes nothing to heat, time or luck.
bool is_lasting(const Finding& finding);

// A failure by the card's own counters or its driver's word.
inline bool is_reported_by_card(const Finding& finding) {
  return finding.kind == FindingKind::uncorrectable || finding.kind == FindingKind::remap_failed ||
         finding.kind == FindingKind::hardware_event;
}

}  // namespace vramwalk
