#include "analysis/gaps.h"

#include <cmath>
#include <set>

#include "analysis/rerun.h"
#include "analysis/summary.h"
#include "base/text.h"

namespace vramwalk {
namespace {

// A driver and a display keep the rest.
constexpr double kNearlyWhole = 0.85;

constexpr auto kChecks =
    std::to_array<std::pair<const char*, const char*>>({{checks::kCoupling, "coupling and transition faults"},
                                                        {checks::kRetention, "data retention"},
                                                        {checks::kAccess, "byte-sized access"},
                                                        {checks::kArithmetic, "arithmetic"},
                                                        {checks::kChip, "the GPU's on-chip memory"},
                                                        {checks::kLinks, "links between cards"},
                                                        {checks::kSpeed, "slow ranges"}});

// What one trial, or several, have reached.
struct Reach {
  u64 untested_bytes = 0;
  double share = 0;
  double seconds = 0;
  double busy_seconds = 0;
  std::set<std::string> checks{};
};

// With little memory the bins are read so briefly that only a gross slowdown shows.
bool has_brief_bins(const TrialResult& trial) {
  u64 bytes = 0;
  double gbps = trial.memory.typical_gbps.value_or(0);
  for (const SpeedBin& bin : trial.memory.speeds) {
    bytes = std::max(bytes, bin.range.size());
    gbps = std::max(gbps, bin.gbps);
  }
  return gbps > gbps_of(bytes, kBriefReadSeconds);
}

Reach reach_of(const TrialResult& trial) {
  const u64 bytes = trial.proved.bytes_in_both_polarities;
  Reach reach{subtract_or_zero(trial.info.memory_bytes, bytes), ratio(bytes, trial.info.memory_bytes),
              trial.proved.seconds.value_or(0)};
  for (const TestResult& test : trial.tests) {
    const TestFinished& totals = test.totals;
    reach.busy_seconds += totals.device_seconds;
    if (test.status != TestStatus::finished || !trial.plan.checks.contains(totals.test)) continue;
    for (const std::string& check : trial.plan.checks.at(totals.test)) reach.checks.insert(check);
  }
  // A stored run keeps the line that it was given, and nothing is missed where there is nothing to test.
  if (trial.plan.rules_revision < 4 || trial.info.kind == MemoryKind::host)
    reach.checks.insert({checks::kChip, checks::kLinks});
  if (has_brief_bins(trial)) reach.checks.erase(checks::kSpeed);
  return reach;
}

Reach best_of(Reach one, const Reach& other) {
  one.checks.insert(other.checks.begin(), other.checks.end());
  return {std::min(one.untested_bytes, other.untested_bytes), std::max(one.share, other.share),
          std::max(one.seconds, other.seconds), std::max(one.busy_seconds, other.busy_seconds), one.checks};
}

Reach worst_of(Reach one, const Reach& other) {
  std::erase_if(one.checks, [&](const std::string& check) { return !other.checks.contains(check); });
  return {std::max(one.untested_bytes, other.untested_bytes), std::min(one.share, other.share),
          std::min(one.seconds, other.seconds), std::min(one.busy_seconds, other.busy_seconds), one.checks};
}

std::optional<Reach> reach_of(const Result& result) {
  std::map<std::string, Reach> cards;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts || !trial.has_coverage()) continue;
    // A card's partitions are tested in turn, and each has memory of its own.
    const std::string card = trial.info.partitioned ? trial.info.id() : trial.plan.card;
    const auto [known, is_new] = cards.try_emplace(card, reach_of(trial));
    if (!is_new) known->second = best_of(known->second, reach_of(trial));
  }
  std::optional<Reach> least;
  for (const auto& [card, reach] : cards) least = least ? worst_of(*least, reach) : reach;
  return least;
}

void add_gaps_of_trials(const Result& result, Gaps& gaps) {
  std::vector<std::string> skipped;
  bool hides_errors = false;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts) continue;
    for (const TestResult& test : trial.tests) {
      if (test.status == TestStatus::skipped) add_once(skipped, test.totals.test);
    }
    hides_errors = hides_errors || trial.lacks_ecc_counts();
  }
  if (!skipped.empty())
    gaps.list.push_back({"tests", joined(skipped, skipped.size() > 2 ? ", " : " and ") + " (skipped)"});
  if (hides_errors) gaps.list.push_back({"ecc", "errors that ECC corrects"});
}

std::string next_command(const Result& result, const Reach& reach, const Gaps& gaps) {
  constexpr double kHour = 3600;
  const bool was_limited = std::ranges::any_of(result.trials, [](const TrialResult& trial) {
    return trial.plan.job.options.size || trial.plan.job.options.range;
  });
  std::string command = "vramwalk run burn-in";
  // Of the built-in suites, only `standard` has the narrow accesses.
  if (!gaps.has(kHeatGap) && !gaps.has(checks::kArithmetic) && !was_limited) {
    const double hours = std::clamp(std::round(4 * reach.seconds / kHour), 1.0, kMaxSeconds / kHour);
    command = gaps.has(checks::kAccess) ? "vramwalk run standard" : fmt::format("{} --duration {}h", command, hours);
  }
  // It takes seconds, and no other suite has its tests.
  if (gaps.has(checks::kLinks) && !gaps.has(kHeatGap) && !gaps.has(checks::kAccess) && !was_limited)
    command = "vramwalk run links";
  std::vector<std::string> named;
  for (const TrialResult& trial : result.trials) {
    if (!trial.plan.may_fall_back) add_once(named, trial.info.id());
  }
  for (const std::string& id : named) command += " --device " + id;
  const Job& job = result.trials.front().plan.job;
  // The next run is longer and hotter, so the user's limit matters all the more.
  command += max_temp_option(job.options);
  // The card may need them to run at all.
  const std::string loading = loading_options(job);
  const auto loads_alike = [&](const TrialResult& trial) { return loading_options(trial.plan.job) == loading; };
  return std::ranges::all_of(result.trials, loads_alike) ? command + loading : command;
}

}  // namespace

Gaps find_gaps(const Result& result) {
  const auto reach = reach_of(result);
  if (!reach) return {};
  Gaps gaps;
  if (reach->busy_seconds < kSecondsToWarm) gaps.list.push_back({kHeatGap, "heat"});
  gaps.list.push_back({"time", fmt::format("time (beyond {} under test)", format_seconds(reach->seconds))});
  for (const auto& [check, text] : kChecks) {
    if (check == std::string_view(checks::kLinks) && worst_trials(result).size() < 2) continue;
    if (!reach->checks.contains(check)) gaps.list.push_back({check, text});
  }
  add_gaps_of_trials(result, gaps);
  if (reach->untested_bytes > 0)
    gaps.list.push_back({"memory", format_bytes(reach->untested_bytes) + " of the memory"});
  gaps.next = next_command(result, *reach, gaps);
  return gaps;
}

bool covers_every_card(const Result& result) { return reach_of(result).value_or(Reach{}).share >= kNearlyWhole; }

std::string describe(const Gaps& gaps) {
  if (gaps.list.empty()) return "";
  std::string text = "Not covered: ";
  for (const Gap& gap : gaps.list) {
    text += gap.text;
    if (&gap != &gaps.list.back()) text += gap.kind == kHeatGap ? " and " : ", ";
  }
  return text + ". Next: " + gaps.next;
}

}  // namespace vramwalk
