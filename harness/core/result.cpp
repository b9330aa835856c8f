#include "core/result.h"

namespace vramwalk {

namespace {

struct KindOfFinding {
  const char* name;
  const char* heading;
  Verdict verdict;
};

// In the order of FindingKind.
constexpr auto kKinds = std::to_array<KindOfFinding>({
    {"corruption", "Wrong data", Verdict::fail},
    {"counter-corruption", "Wrong data", Verdict::fail},
    {"fault", "Fault", Verdict::fail},
    {"hang", "Hang", Verdict::fail},
    {"slow", "Slow", Verdict::degraded},
    {"target-mismatch", "Target mismatch", Verdict::incomplete},
    {"host-limit", "Host limit", Verdict::incomplete},
    {"miscalculation", "Wrong result", Verdict::fail},
    {"uncorrectable", "Uncorrectable errors", Verdict::fail},
    {"corrected", "Corrected errors", Verdict::degraded},
    {"remap-failed", "Failed remap", Verdict::fail},
    {"remap-pending", "Pending remap", Verdict::degraded},
    {"hardware-event", "Hardware error", Verdict::fail},
    {"hardware-warning", "Hardware warning", Verdict::degraded},
    {"rate-drop", "Lost rate", Verdict::degraded},
    {"throttling", "Throttling", Verdict::pass},
    {"slowdown", "Slowdown", Verdict::degraded},
    {"low-rate", "Low rate", Verdict::degraded},
    {"link-errors", "Link errors", Verdict::degraded},
});
static_assert(kKinds.size() == static_cast<size_t>(FindingKind::link_errors) + 1);

std::optional<u64> first_size(const std::vector<SizeStep>& sizes, SizeOutcome outcome) {
  const auto step = std::ranges::find(sizes, outcome, &SizeStep::outcome);
  return step == sizes.end() ? std::nullopt : std::optional(step->bytes);
}

}  // namespace

std::optional<u64> DeviceResult::first_failing_size() const { return first_size(sizes, SizeOutcome::failed); }
std::optional<u64> DeviceResult::first_slow_size() const { return first_size(sizes, SizeOutcome::slow); }

bool DeviceResult::lacks_ecc_counts() const {
  return (info.ecc || health.ecc_enabled) && !health.counters.contains(counters::kUncorrected) &&
         !health.counters.contains(counters::kLifetimeUncorrected);
}

bool DeviceResult::has(FindingKind kind) const {
  return std::ranges::find(findings, kind, &Finding::kind) != findings.end();
}

const char* name_of(TrialOutcome outcome) {
  switch (outcome) {
    case TrialOutcome::absent: return "absent";
    case TrialOutcome::not_loaded: return "not-loaded";
    case TrialOutcome::unfinished: return "unfinished";
    case TrialOutcome::crashed: return "crashed";
    case TrialOutcome::hung: return "hung";
    case TrialOutcome::faulted: return "faulted";
    case TrialOutcome::wrong_data: return "wrong-data";
    case TrialOutcome::passed: return "passed";
    case TrialOutcome::not_run: break;
  }
  return "not-run";
}

const char* name_of(Reproduction outcome) {
  switch (outcome) {
    case Reproduction::reproduced: return "reproduced";
    case Reproduction::not_reproduced: return "not-reproduced";
    case Reproduction::inconclusive: break;
  }
  return "inconclusive";
}

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return "pass";
    case Verdict::degraded: return "degraded";
    case Verdict::fail: return "fail";
    case Verdict::incomplete: break;
  }
  return "incomplete";
}

const char* name_of(FindingKind kind) { return kKinds[static_cast<size_t>(kind)].name; }

const char* heading_of(FindingKind kind) { return kKinds[static_cast<size_t>(kind)].heading; }

const char* name_of(TestStatus status) {
  switch (status) {
    case TestStatus::started: return "unfinished";
    case TestStatus::finished: return "finished";
    case TestStatus::skipped: return "skipped";
    case TestStatus::not_run: break;
  }
  return "not-run";
}

const char* name_of(SizeOutcome outcome) {
  switch (outcome) {
    case SizeOutcome::right: return "right";
    case SizeOutcome::slow: return "slow";
    case SizeOutcome::failed: return "failed";
    case SizeOutcome::unfinished: break;
  }
  return "unfinished";
}

int exit_code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return 0;
    case Verdict::fail: return 1;
    case Verdict::degraded: return 4;
    case Verdict::incomplete: break;
  }
  return 3;
}

Verdict verdict_of(const Finding& finding) {
  return finding.slowness && finding.slowness->expected ? Verdict::pass
                                                        : kKinds[static_cast<size_t>(finding.kind)].verdict;
}

bool is_lasting(const Finding& finding) {
  if (finding.errors)
    return finding.errors->signature == Signature::stuck || finding.errors->signature == Signature::alias;
  switch (finding.kind) {
    case FindingKind::fault: return !finding.intermittent;
    case FindingKind::hang:
    case FindingKind::slow:
    case FindingKind::target_mismatch: return true;
    default: return !finding.first_seen;
  }
}

std::vector<std::string> Inventory::twins_of(const DeviceInfo& gpu) const {
  std::vector<std::string> ids;
  for (const DeviceInfo& twin : twins) {
    if (is_twin(gpu, twin)) ids.push_back(twin.id());
  }
  return ids;
}

std::vector<std::string> Inventory::all_notes() const {
  std::vector<std::string> all = notes;
  all.insert(all.end(), unreached.begin(), unreached.end());
  return all;
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto* const kind = std::ranges::find(kKinds, name, &KindOfFinding::name);
  return kind == kKinds.end() ? std::nullopt : std::optional(static_cast<FindingKind>(kind - kKinds.begin()));
}

}  // namespace vramwalk
