#include "judge/gaps.h"

#include <cmath>
#include <set>

#include "base/text.h"
#include "judge/clocks.h"
#include "judge/rerun.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// The share of a card's memory that counts as all of it, since a driver and a display keep the rest.
constexpr double kNearlyWhole = 0.85;

constexpr auto kChecks =
    std::to_array<std::pair<const char*, const char*>>({{checks::kCoupling, "coupling and transition faults"},
                                                        {checks::kRetention, "data retention"},
                                                        {checks::kAccess, "byte-sized access"},
                                                        {checks::kArithmetic, "arithmetic"},
                                                        {checks::kChip, "the GPU's on-chip memory"},
                                                        {checks::kLinks, "links between cards"},
                                                        {checks::kSpeed, "slow ranges"}});

// What one trial, or several, have tested of a card.
struct CardCoverage {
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

CardCoverage coverage_of(const TrialResult& trial) {
  const u64 bytes = trial.proved.bytes_in_both_polarities;
  CardCoverage covered{subtract_or_zero(trial.info.memory_bytes, bytes), ratio(bytes, trial.info.memory_bytes),
                       trial.proved.seconds.value_or(0)};
  for (const TestResult& test : trial.tests) {
    const TestFinished& totals = test.totals;
    covered.busy_seconds += totals.device_seconds;
    if (test.status != TestStatus::finished || !trial.plan.checks.contains(totals.test)) continue;
    for (const std::string& check : trial.plan.checks.at(totals.test)) covered.checks.insert(check);
  }
  // Nothing is missed where there is nothing to test.
  if (trial.info.kind == MemoryKind::host) covered.checks.insert({checks::kChip, checks::kLinks});
  if (has_brief_bins(trial)) covered.checks.erase(checks::kSpeed);
  return covered;
}

CardCoverage best_of(CardCoverage one, const CardCoverage& other) {
  one.checks.insert(other.checks.begin(), other.checks.end());
  return {std::min(one.untested_bytes, other.untested_bytes), std::max(one.share, other.share),
          std::max(one.seconds, other.seconds), std::max(one.busy_seconds, other.busy_seconds), one.checks};
}

CardCoverage worst_of(CardCoverage one, const CardCoverage& other) {
  std::erase_if(one.checks, [&](const std::string& check) { return !other.checks.contains(check); });
  return {std::max(one.untested_bytes, other.untested_bytes), std::min(one.share, other.share),
          std::min(one.seconds, other.seconds), std::min(one.busy_seconds, other.busy_seconds), one.checks};
}

std::optional<CardCoverage> coverage_of(const Result& result) {
  std::map<std::string, CardCoverage> cards;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts) continue;
    // A card's partitions are tested in turn, and each has memory of its own.
    const std::string card = trial.info.partitioned ? trial.info.id() : trial.plan.card;
    const auto [known, is_new] = cards.try_emplace(card, coverage_of(trial));
    if (!is_new) known->second = best_of(known->second, coverage_of(trial));
  }
  std::optional<CardCoverage> least;
  for (const auto& [card, covered] : cards) least = least ? worst_of(*least, covered) : covered;
  return least;
}

bool reaches_full_clock(const Result& result, const std::string& card) {
  return std::ranges::any_of(result.trials, [&](const TrialResult& trial) {
    return trial.plan.card == card && trial.memory.arena && trial.uses_vulkan() && !missed_clock_of(trial);
  });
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
    if (const auto missed = missed_clock_of(trial);
        missed && !gaps.has(kClockGap) && !reaches_full_clock(result, trial.plan.card))
      gaps.list.push_back({kClockGap, *missed});
  }
  if (!skipped.empty()) gaps.list.push_back({kTestsGap, listed(skipped) + " (skipped)"});
  if (hides_errors) gaps.list.push_back({"ecc", "errors that ECC corrects"});
}

std::string next_command(const Result& result, const CardCoverage& covered, const Gaps& gaps) {
  constexpr double kHour = 3600;
  const bool was_limited = std::ranges::any_of(result.trials, [](const TrialResult& trial) {
    return trial.plan.job.options.size || trial.plan.job.options.range;
  });
  std::string command = "vramwalk run burn-in";
  // Of the built-in suites, only `standard` has the narrow accesses.
  if (!gaps.has(kHeatGap) && !gaps.has(checks::kArithmetic) && !was_limited) {
    const double hours = std::clamp(std::round(4 * covered.seconds / kHour), 1.0, kMaxSeconds / kHour);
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
  // The options that choose how kernels are loaded are repeated, since the card may need them to run at all.
  const std::string loading = loading_options(job);
  const auto loads_alike = [&](const TrialResult& trial) { return loading_options(trial.plan.job) == loading; };
  return std::ranges::all_of(result.trials, loads_alike) ? command + loading : command;
}

}  // namespace

Gaps find_gaps(const Result& result) {
  const auto covered = coverage_of(result);
  if (!covered) return {};
  Gaps gaps;
  if (covered->busy_seconds < kSecondsToWarm) gaps.list.push_back({kHeatGap, "heat"});
  gaps.list.push_back({kTimeGap, fmt::format("time (beyond {} under test)", format_seconds(covered->seconds))});
  const bool has_walked =
      std::ranges::any_of(result.trials, [](const TrialResult& trial) { return !trial.memory.grid.empty(); });
  for (const auto& [check, text] : kChecks) {
    if (check == std::string_view(checks::kLinks) && worst_trials(result).size() < 2) continue;
    if (covered->checks.contains(check)) continue;
    const bool is_partly_covered = check == std::string_view(checks::kAccess) && has_walked;
    gaps.list.push_back({check, std::string(text) + (is_partly_covered ? " away from the boundaries" : "")});
  }
  add_gaps_of_trials(result, gaps);
  if (covered->untested_bytes > 0)
    gaps.list.push_back({kMemoryGap, format_bytes(covered->untested_bytes) + " of the memory"});
  gaps.next = next_command(result, *covered, gaps);
  return gaps;
}

bool covers_every_card(const Result& result) {
  return coverage_of(result).value_or(CardCoverage{}).share >= kNearlyWhole;
}

}  // namespace vramwalk
