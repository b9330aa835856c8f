#include "compare/comparison.h"

#include <cmath>
#include <utility>

#include "base/input_error.h"
#include "base/text.h"
#include "compare/finding_growth.h"
#include "compare/measurements.h"
#include "judge/heat.h"
#include "model/link.h"

namespace vramwalk {
namespace {

bool is_trouble(const Finding& finding) { return finding.verdict != Verdict::pass; }

// A driver update can put the vendor's name in front.
bool have_same_model(const TrialResult& one, const TrialResult& other) {
  return one.info.name.ends_with(other.info.name) || other.info.name.ends_with(one.info.name);
}

std::string tests_of(const TrialResult& trial) {
  return joined(transformed(trial.tests, [](const TestResult& test) { return test.totals.test; }));
}

// How a trial was run, by name: all that can change its rates apart from the card's own set-up.
std::map<std::string, std::string> circumstances_of(const Result& result, const TrialResult& trial) {
  if (result.is_of_benchmarks()) return result.context;
  const MemoryResult& memory = trial.memory;
  Environment environment = trial.plan.job.environment;
  std::ranges::sort(environment, {}, &Variable::name);
  return {{"back end", trial.info.backend},
          {"kernels", memory.arena.value_or(ArenaTaken{}).image},
          {"launch shape", memory.launch_shape},
          {"UUID", trial.info.uuid},
          {"environment", describe_environment(environment)},
          {"tested", format_bytes(memory.tested_bytes)},
          {"vramwalk", result.run.version}};
}

std::vector<std::string> mismatches_of(const Result& base, const Result& next) {
  if (base.run.suite_name != next.run.suite_name)
    return {fmt::format("the suites differ: {} against {}", base.run.suite_name, next.run.suite_name)};
  if (base.trials.size() != next.trials.size())
    return {fmt::format("one has {} and the other {}", counted(base.trials.size(), "device"), next.trials.size())};
  std::vector<std::string> reasons;
  for (size_t i = 0; i < base.trials.size(); ++i) {
    const TrialResult& before = base.trials[i];
    const TrialResult& after = next.trials[i];
    if (!have_same_model(before, after))
      reasons.push_back(fmt::format("the cards differ: {} against {}", before.info.name, after.info.name));
    if (tests_of(before) != tests_of(after))
      reasons.push_back(fmt::format("the tests differ: {} against {}", tests_of(before), tests_of(after)));
  }
  return reasons;
}

void add_changes(std::map<std::string, std::string> before, std::map<std::string, std::string> after,
                 std::vector<SetUpChange>& changes) {
  for (const auto& [what, value] : after) before.try_emplace(what);
  for (const auto& [what, value] : before) {
    if (value != after[what]) changes.push_back({what, value, after[what]});
  }
}

void add_clock_changes(const Sensors& before, const Sensors& after, TrialComparison& trial) {
  // The core's clock follows heat and power by itself.
  constexpr double kCoreDrift = 0.05;
  if (before.memory_mhz && after.memory_mhz && !is_same_clock(*before.memory_mhz, *after.memory_mhz)) {
    trial.set_up.push_back({"memory clock", format_mhz(*before.memory_mhz), format_mhz(*after.memory_mhz)});
    if (trial.repair && trial.repair->outcome == RepairOutcome::passes_now && after.memory_mhz < before.memory_mhz)
      trial.repair->remark = "at a lower memory clock";
  }
  if (before.core_mhz && after.core_mhz &&
      (std::abs(*after.core_mhz - *before.core_mhz) > kCoreDrift * *before.core_mhz ||
       (before.core_offset && after.core_offset && before.core_offset != after.core_offset)))
    trial.set_up.push_back({"core clock", format_mhz(*before.core_mhz), format_mhz(*after.core_mhz)});
}

// Those of `these` that have no counterpart in `others`.
std::vector<Finding> unmatched(const std::vector<Finding>& these, std::vector<Finding> others) {
  std::vector<Finding> alone;
  for (const Finding& finding : these) {
    const std::string identity = identity_of(finding);
    const auto same = std::ranges::find_if(others, [&](const Finding& other) {
      return identity_of(other) == identity && other.verdict == finding.verdict;
    });
    if (same == others.end()) {
      alone.push_back(finding);
    } else {
      others.erase(same);
    }
  }
  return alone;
}

bool have_unlike_sizes(const TrialResult& before, const TrialResult& after) {
  return have_same_model(before, after) && are_unlike_sizes(before.memory.tested_bytes, after.memory.tested_bytes);
}

bool did_less(const TrialResult& before, const TrialResult& after, bool took_half_as_long) {
  constexpr double kLittle = 0.1;
  const auto hull_of = [](const std::vector<Range>& ranges) {
    return ranges.empty() ? Range{} : Range{ranges.front().begin, ranges.back().end};
  };
  const bool was_shorter = after.rounds < before.rounds && took_half_as_long;
  const u64 in_both = std::min(hull_of(before.memory.tested).clipped_to(hull_of(after.memory.tested)).size(),
                               after.memory.tested_bytes);
  return was_shorter ||
         ratio(subtract_or_zero(before.memory.tested_bytes, in_both), before.memory.tested_bytes) > kLittle;
}

RateChange judge(const Measurement& before, const Measurement& after, double threshold) {
  constexpr double kStandardErrors = 2;

  RateChange rate{after.title(),
                  after.unit,
                  after.name.size(),
                  is_of_peer_link(after),
                  before.value,
                  after.value,
                  (after.value / before.value) - 1,
                  std::nullopt};
  if (before.noise && after.noise) rate.noise = kStandardErrors * std::hypot(*before.noise, *after.noise);
  if (rate.noise) rate.noise = std::max(*rate.noise, drift_between_runs(after.name));
  if (std::abs(rate.change) <= threshold) return rate;
  rate.judgement = (rate.change < 0) == after.is_rate() ? Judgement::loss : Judgement::gain;
  if (std::abs(rate.change) <= rate.noise) rate.judgement = Judgement::within_noise;
  if (!rate.noise) rate.judgement = Judgement::noise_unknown;
  if (is_timed_by_host(after.name)) rate.judgement = Judgement::timed_by_host;
  return rate;
}

// A link is the same link whichever path it takes.
bool is_same_rate(const Measurement& one, const Measurement& other) {
  if (one.name != other.name || one.unit != other.unit) return false;
  return is_of_link(one) && is_of_link(other) ? one.labels.at(kPeerLabel) == other.labels.at(kPeerLabel)
                                              : one.labels == other.labels;
}

void add_path_changes(const TrialResult& before, const TrialResult& after, TrialComparison& trial) {
  const std::vector<Link> earlier = links_in(before.measurements);
  for (const Link& link : links_in(after.measurements)) {
    const auto same = std::ranges::find(earlier, link.peer, &Link::peer);
    if (same == earlier.end() || same->path == link.path) continue;
    trial.set_up.push_back({"path to " + link.peer, same->path, link.path});
    if (link.path == kThroughHost) trial.detoured_peers.push_back(link.peer);
  }
}

std::shared_ptr<const BadDevice> as_bad_device(const TrialResult& before, const TrialResult& after,
                                               const Result& next) {
  if (!after.counts || (after.verdict != Verdict::fail && after.verdict != Verdict::degraded)) return nullptr;
  auto bad = std::make_shared<BadDevice>(BadDevice{before, after, diagnose(after, next.second_opinions)});
  // Only the diagnosis needs the timelines, and a fleet may have thousands.
  bad->before.telemetry = TelemetryResult();
  bad->after.telemetry = TelemetryResult();
  return bad;
}

TrialComparison compare_trials(const Result& base, const Result& next, size_t index, Comparison& whole) {
  // Every finding of a device that the base lacks is new.
  const bool is_in_base = index < base.trials.size();
  const TrialResult before = is_in_base ? base.trials[index] : TrialResult{};
  const TrialResult& after = next.trials[index];
  TrialComparison trial{after.info.id(),
                        after.info.name,
                        {},
                        unmatched(after.findings, before.findings),
                        unmatched(before.findings, after.findings)};
  trial.bad = as_bad_device(before, after, next);
  if (!before.memory.curve.empty() && !after.memory.curve.empty())
    trial.curves = std::make_shared<std::pair<MemoryResult, MemoryResult>>(before.memory, after.memory);
  trial.grown_findings = grown_findings(before, after);
  trial.is_unproved = std::ranges::any_of(trial.vanished_findings, is_trouble) &&
                      did_less(before, after, next.seconds < base.seconds / 2);
  trial.repair = judge_repair(before, after, base.seconds, next.seconds);
  if (trial.repair && trial.repair->outcome == RepairOutcome::passes_now && trial.is_unproved)
    trial.repair = {RepairOutcome::unproved, "the new run was far shorter, or tested less memory"};
  add_clock_changes(before.telemetry.under_load, after.telemetry.under_load, trial);
  add_changes(set_up_of(before), set_up_of(after), trial.set_up);
  // A setting that only one of the two could read has not changed.
  const auto settings = settings_of(after);
  for (const auto& [what, value] : settings_of(before)) {
    if (settings.contains(what) && settings.at(what) != value) trial.set_up.push_back({what, value, settings.at(what)});
  }
  add_changes(is_in_base ? circumstances_of(base, before) : std::map<std::string, std::string>(),
              circumstances_of(next, after), trial.set_up);
  add_path_changes(before, after, trial);
  std::vector<Measurement> later = measurements_of(after);
  // The base chooses the points, since another driver may claim another size of cache.
  extend(later, measurements_at(after.memory.curve));
  std::vector<std::string> lost;
  for (const Measurement& rate : measurements_of(before)) {
    const auto same = std::ranges::find_if(later, [&](const Measurement& other) { return is_same_rate(rate, other); });
    // Kernels need a direct path.
    if (same == later.end() && is_of_link(rate) && includes(trial.detoured_peers, rate.labels.at(kPeerLabel))) continue;
    if (same == later.end()) {
      lost.push_back(rate.title());
      if (rate.noise) trial.lost_rates.push_back(rate.title());
    } else if (rate.value > 0) {
      trial.rates.push_back(judge(rate, *same, whole.threshold));
      if (have_unlike_sizes(before, after)) trial.rates.back().judgement = Judgement::unlike_sizes;
    }
  }
  if (!lost.empty()) whole.notes.push_back(fmt::format("The new run of {} lacks {}", trial.id, joined(lost)));
  return trial;
}

// A card that is as bad as before is no regression, but it must not read as a good one.
std::string state_of(const Result& base, const Result& next) {
  const char* const still = base.verdict == next.verdict ? "still " : "";
  if (next.verdict == Verdict::fail) return fmt::format(" The new run {}fails: {}", still, next.summary);
  return next.verdict == Verdict::degraded ? fmt::format(" The new run is {}degraded: {}", still, next.summary) : "";
}

struct Counts {
  u64 rates = 0;
  u64 losses = 0;
  u64 unlike_rates = 0;
  u64 lost_rates = 0;
  u64 new_findings = 0;
  u64 grown_findings = 0;
  bool is_unproved = false;
};

Counts counts_of(const Comparison& comparison) {
  Counts counts;
  for (const TrialComparison& trial : comparison.trials) {
    counts.rates += trial.rates.size();
    counts.losses += static_cast<u64>(std::ranges::count(trial.rates, Judgement::loss, &RateChange::judgement));
    counts.unlike_rates +=
        static_cast<u64>(std::ranges::count(trial.rates, Judgement::unlike_sizes, &RateChange::judgement));
    counts.lost_rates += trial.lost_rates.size();
    counts.new_findings += static_cast<u64>(std::ranges::count_if(trial.new_findings, is_trouble));
    counts.is_unproved = counts.is_unproved || trial.is_unproved;
    counts.grown_findings += trial.grown_findings.size();
  }
  return counts;
}

std::optional<std::string> what_was_not_compared(const Counts& counts, const Result& base, const Result& next) {
  if (next.verdict == Verdict::incomplete) return "the new run is incomplete: " + next.summary;
  if (next.trials.size() < base.trials.size())
    return fmt::format("the new run has {} of the {}.", next.trials.size(), counted(base.trials.size(), "device"));
  if (counts.is_unproved)
    return "a problem in the earlier run did not recur, but the new run was far shorter or tested less memory.";
  if (counts.rates == 0) return "the two have no rate in common.";
  if (counts.lost_rates > 0)
    return fmt::format("the new run lacks {} of the {}.", counts.lost_rates,
                       counted(counts.rates + counts.lost_rates, "rate"));
  if (counts.unlike_rates > 0) return "the runs tested unlike amounts of memory, so their rates were not judged.";
  return std::nullopt;
}

void sum_up(Comparison& comparison, const Result& base, const Result& next, const CompareOptions& options) {
  const Counts counts = counts_of(comparison);
  const std::string threshold = fmt::format("{:g}%", comparison.threshold * 100);
  std::string detours;
  for (const TrialComparison& trial : comparison.trials) {
    if (!trial.detoured_peers.empty())
      detours += fmt::format("{} now reaches {} only through the host. ", trial.id, joined(trial.detoured_peers));
  }
  const bool began_to_fail = next.verdict == Verdict::fail && base.verdict != Verdict::fail;
  if (counts.losses + counts.new_findings + counts.grown_findings > 0 || began_to_fail || !detours.empty()) {
    comparison.verdict = Verdict::fail;
    comparison.summary =
        detours +
        fmt::format("{}{} of {} fell by more than {}, with {}.",
                    counts.grown_findings > 0 ? counted(counts.grown_findings, "finding") + " grew, and " : "",
                    counts.losses, counted(counts.rates, "rate"), threshold,
                    counted(counts.new_findings, "new finding"));
  } else if (const auto shortfall = what_was_not_compared(counts, base, next)) {
    comparison.verdict = Verdict::incomplete;
    comparison.summary = *shortfall;
  } else {
    comparison.summary = fmt::format("no slowdown of more than {} (and more than the noise) in {}, and no new finding.",
                                     threshold, counted(counts.rates, "rate"));
  }
  if (next.verdict == Verdict::fail && comparison.verdict != Verdict::fail && !options.regressions_only) {
    comparison.verdict = Verdict::fail;
    comparison.only_still_fails = true;
    comparison.summary = fmt::format("{} The base failed too. {}", next.summary, capitalized(comparison.summary));
  } else {
    comparison.summary += state_of(base, next);
  }
  for (const TrialComparison& trial : comparison.trials) {
    if (trial.repair && trial.repair->outcome != RepairOutcome::still_fails)
      comparison.summary += fmt::format(" {} {}.", trial.id, describe_repair(*trial.repair));
  }
}

}  // namespace

bool TrialComparison::has_regressed() const {
  return includes(rates, Judgement::loss, &RateChange::judgement) || std::ranges::any_of(new_findings, is_trouble) ||
         !grown_findings.empty() || !detoured_peers.empty();
}

void condense(TrialResult& trial) {
  trial.memory.sampled = std::vector<ErrorsSampled>();
  // Only the diagnosis of a failure reads the grid.
  if (trial.verdict != Verdict::fail) trial.memory.grid = GridCells();
  // The growth of a slow range is judged by the speed map, and heat is blamed by the timeline. Few cards need either.
  if (trial.has(FindingKind::slow) || heat_onset_of(trial) ||
      (trial.verdict == Verdict::fail && warming_between_clocks(trial)))
    return;
  trial.measurements = measurements_of(trial);
  trial.telemetry.timeline = std::vector<TimePoint>();
  trial.memory.speeds = std::vector<SpeedBin>();
  trial.memory.latencies = std::vector<LatencyBin>();
  trial.memory.curve = std::vector<CurvePoint>();
}

Comparison compare_runs(const Result& base, const Result& next, const CompareOptions& options) {
  Comparison comparison{base.folder, next.folder, options.threshold};
  for (const std::string& reason : mismatches_of(base, next)) {
    const std::string state = state_of(base, next);
    if (!options.force)
      throw InputError(reason + "; --force compares them anyway" + (state.empty() ? "" : "." + state));
    comparison.notes.push_back("Forced, though " + reason);
  }
  for (size_t i = 0; i < next.trials.size(); ++i)
    comparison.trials.push_back(compare_trials(base, next, i, comparison));
  sum_up(comparison, base, next, options);
  return comparison;
}

}  // namespace vramwalk
