#include "judge/summary.h"

#include "base/text.h"
#include "base/version.h"
#include "model/format.h"
#include "model/link.h"

namespace vramwalk {
namespace {

constexpr std::string_view kByDesign = "its slow {bytes} is by design";

// More units or links than this are only counted.
constexpr size_t kMostNamed = 4;

std::string where_are(const std::vector<Finding>& findings) {
  std::vector<std::string> peers;
  for (const Finding& finding : findings) {
    if (!finding.subject.peer.empty()) add_once(peers, finding.subject.peer);
  }
  if (!peers.empty())
    return " on " + (peers.size() > kMostNamed ? counted(peers.size(), "link") : describe_links_to(peers));
  const std::set<u32> units = units_in(findings);
  return units.empty() ? "" : " on " + name_units(units).value_or(counted(units.size(), "multiprocessor"));
}

// Of the findings of one kind and verdict. Empty where there are none.
std::string phrase_for(const KindRow& row, const std::vector<Finding>& all, Verdict verdict) {
  const auto findings =
      filtered(all, [&](const Finding& each) { return each.kind == row.kind && each.verdict == verdict; });
  if (findings.empty()) return "";
  const u64 bytes = total_bytes(transformed(findings, &Finding::range));
  const bool is_of_memory =
      includes(findings, Component::memory, [](const auto& each) { return each.subject.component; });
  std::string_view phrase = is_of_memory && !row.memory_phrase.empty() ? row.memory_phrase : row.phrase;
  if (findings.front().is_by_design()) phrase = kByDesign;
  return fmt::format(fmt::runtime(phrase), fmt::arg("bytes", format_bytes(bytes)),
                     fmt::arg("message", findings.front().message), fmt::arg("where", where_are(findings)),
                     fmt::arg("ranges", counted(findings.size(), "range")));
}

std::string summarize_many(const std::vector<const TrialResult*>& cards) {
  std::vector<std::string> parts;
  for (const auto& [verdict, phrase] : {std::pair{Verdict::fail, "failed"},
                                        {Verdict::incomplete, "not fully tested"},
                                        {Verdict::degraded, "degraded"},
                                        {Verdict::pass, "passed"}}) {
    std::vector<std::string> ids;
    for (const TrialResult* card : cards) {
      if (card->verdict == verdict) ids.push_back(card->plan.card);
    }
    if (ids.empty()) continue;
    parts.push_back(
        fmt::format("{} {}{}", ids.size(), phrase, verdict == Verdict::pass ? "" : " (" + joined(ids) + ")"));
  }
  return fmt::format("of {} devices, {}", cards.size(), joined(parts));
}

}  // namespace

std::set<u32> units_in(const std::vector<Finding>& findings) {
  std::set<u32> units;
  for (const Finding& finding : findings) {
    if (finding.subject.unit) units.insert(*finding.subject.unit);
  }
  return units;
}

std::optional<std::string> name_units(const std::set<u32>& units) {
  if (units.size() > kMostNamed) return std::nullopt;
  return fmt::format("multiprocessor{} {}", units.size() == 1 ? "" : "s",
                     joined(transformed(units, [](u32 unit) { return std::to_string(unit); })));
}

std::vector<std::string> phrases_of(const std::vector<Finding>& findings, Verdict verdict) {
  const bool has_placed = includes(findings, FindingKind::corruption, &Finding::kind) ||
                          includes(findings, FindingKind::chip_corruption, &Finding::kind);
  std::vector<std::string> phrases;
  for (const KindRow& row : kFindingKinds) {
    const std::string phrase = phrase_for(row, findings, verdict);
    if (!phrase.empty() && !(has_placed && is_vague(row.kind))) add_once(phrases, phrase);
  }
  return phrases;
}

std::string describe_missing_gpus(const Result& result) {
  const GpusCounted count = result.gpu_count.value_or(GpusCounted{});
  if (!count.is_short()) return "";
  return fmt::format("found {} of {}{}", count.found, counted(count.expected, "expected GPU"),
                     count.unreached.empty() ? "" : "; no driver reaches " + joined(count.unreached));
}

std::string address_of(const TrialResult& trial) { return trial.info.pci.empty() ? trial.info.id() : trial.info.pci; }

std::vector<const TrialResult*> worst_trials(const Result& result) {
  std::vector<const TrialResult*> worst;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts) continue;
    const auto card =
        std::ranges::find(worst, trial.plan.card, [](const TrialResult* each) { return each->plan.card; });
    if (card == worst.end()) {
      worst.push_back(&trial);
    } else if (is_worse(trial.verdict, (*card)->verdict)) {
      *card = &trial;
    }
  }
  return worst;
}

std::string summarize(const TrialResult& device) {
  return (device.info.kind == MemoryKind::host ? "host memory" : device.info.id()) +
         describe_failing_environment(device) + " " + describe_outcome(device);
}

std::string describe_failing_environment(const TrialResult& trial) {
  const Environment& environment = trial.plan.job.environment;
  return environment.empty() || trial.verdict == Verdict::pass ? "" : " with " + describe_environment(environment);
}

std::string describe_outcome(const TrialResult& device) {
  const std::vector<std::string> phrases = phrases_of(device.findings, device.verdict);
  const std::string right = device.passive ? "was only checked passively" : "returned the right data";
  switch (device.verdict) {
    case Verdict::fail: return joined(phrases, " and ");
    case Verdict::degraded: return right + (device.passive ? ", and " : ", but ") + joined(phrases, " and ");
    case Verdict::incomplete:
      if (!phrases.empty()) return phrases.front();
      return "was not fully tested: " + (device.problems.empty() ? "it did not finish" : device.problems.front());
    case Verdict::pass: break;
  }
  if (device.passive)
    return right + (device.passive == PassiveReason::busy ? ", since it is busy" : "") + ", and reports no trouble";
  std::string text = device.plan.tests_memory
                         ? fmt::format("{} in all {} tested", right, format_bytes(device.memory.tested_bytes))
                         : "passed every test that ran";
  if (const auto share = low_share_of(device)) text += fmt::format(" ({} of the card)", format_share(*share));
  for (const KindRow& row : kFindingKinds) {
    // A slow range passes only where it is by design.
    if (const std::string phrase = phrase_for(row, device.findings, Verdict::pass); !phrase.empty())
      text += (row.kind == FindingKind::slow ? ", and " : ", though ") + phrase;
  }
  return text + (device.lacks_ecc_counts() ? "; its ECC counters cannot be read" : "");
}

std::string summarize(const Result& result) {
  if (result.verdict == Verdict::incomplete && !result.problems.empty()) return result.problems.front() + ".";
  const auto cards = worst_trials(result);
  const std::string shortfall = describe_missing_gpus(result);
  if (cards.empty()) return shortfall.empty() ? "no GPU was found, so nothing was tested." : shortfall + ".";
  return (shortfall.empty() ? "" : shortfall + "; ") +
         (cards.size() == 1 ? cards.front()->summary : summarize_many(cards)) + ".";
}

std::optional<std::string> describe_other_judge(const Result& result) {
  if (result.judged_by == kVersion) return std::nullopt;
  return fmt::format("This verdict was given by vramwalk {}, and not by this version, {}.", result.judged_by, kVersion);
}

bool lacks_kernel_log(const Result& result) {
  // Older formats did not record it.
  return result.run.format == kFormat && std::ranges::any_of(worst_trials(result), [](const TrialResult* card) {
           return card->verdict == Verdict::pass && card->info.kind == MemoryKind::discrete &&
                  card->info.platform == Platform::linux_ && !card->telemetry.log_position;
         });
}

std::optional<double> low_share_of(const TrialResult& trial) {
  constexpr double kNearlyAll = 0.9;
  const double share = ratio(trial.memory.tested_bytes, trial.info.memory_bytes);
  const bool is_low = trial.plan.tests_memory && trial.info.kind == MemoryKind::discrete && share < kNearlyAll;
  return is_low ? std::optional(share) : std::nullopt;
}

std::string describe_coverage(const TrialResult& device) {
  return fmt::format("{} of {} ({})", format_bytes(device.memory.tested_bytes), format_bytes(device.info.memory_bytes),
                     format_share(ratio(device.memory.tested_bytes, device.info.memory_bytes)));
}

std::string describe_rate(double gbps, const DeviceInfo& device) {
  if (!device.peak_gbps) return format_gbps(gbps);
  return fmt::format("{}, {:.0f}% of its peak of {}", format_gbps(gbps), 100 * gbps / *device.peak_gbps,
                     format_gbps(*device.peak_gbps));
}

std::string describe_place(const Finding& finding) {
  const Subject& subject = finding.subject;
  if (subject.unit)
    return fmt::format("multiprocessor {}{}{}", *subject.unit, subject.part.empty() ? "" : ", ", subject.part);
  if (!subject.peer.empty()) return describe_links_to({subject.peer});
  if (!finding.errors && !finding.slowness && finding.symptom() != Symptom::stopped && finding.range.empty()) return "";
  if (finding.range.empty()) return "outside the arena";
  return (finding.errors || finding.slowness ? "" : "within ") + format_range(finding.range);
}

}  // namespace vramwalk
