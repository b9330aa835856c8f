#include "analysis/summary.h"

#include <fmt/core.h>

#include "core/text.h"

namespace vramwalk {
namespace {

u64 count_of(const DeviceResult& device, FindingKind kind) {
  return static_cast<u64>(std::ranges::count(device.findings, kind, &Finding::kind));
}

std::string failures_of(const DeviceResult& device) {
  std::vector<std::string> parts;
  if (const u64 ranges = count_of(device, FindingKind::corruption); ranges > 0) {
    parts.push_back("returned wrong data in " + counted(ranges, "range"));
  } else if (count_of(device, FindingKind::counter_corruption) > 0) {
    parts.emplace_back("returned wrong data");
  }
  if (count_of(device, FindingKind::fault) > 0) parts.emplace_back("faulted");
  if (count_of(device, FindingKind::hang) > 0) parts.emplace_back("hung");
  for (const auto& [kind, phrase] : {std::pair{FindingKind::miscalculation, "computed wrong results"},
                                     {FindingKind::uncorrectable, "had uncorrectable ECC errors"},
                                     {FindingKind::remap_failed, "could not retire a bad row"},
                                     {FindingKind::hardware_event, "reported a hardware error"}}) {
    if (device.has(kind)) parts.emplace_back(phrase);
  }
  return joined(parts, " and ");
}

std::string slow_amount(const DeviceResult& device, Verdict verdict) {
  u64 bytes = 0;
  for (const Finding& finding : device.findings) bytes += verdict_of(finding) == verdict ? finding.range.size() : 0;
  return format_bytes(bytes);
}

std::string degradation_of(const DeviceResult& device) {
  std::vector<std::string> parts;
  const auto is_slow = [](const Finding& finding) { return finding.slowness && !finding.slowness->expected; };
  if (std::ranges::any_of(device.findings, is_slow))
    parts.push_back(slow_amount(device, Verdict::degraded) + " of it is slow");
  const bool is_of_memory = std::ranges::any_of(device.findings, [](const Finding& finding) {
    return finding.kind == FindingKind::hardware_warning && (finding.cause.empty() || finding.cause == "vram");
  });
  for (const auto& [kind, phrase] : {std::pair{FindingKind::corrected, "ECC is correcting errors"},
                                     {FindingKind::remap_pending, "a bad row waits to be retired"},
                                     {FindingKind::hardware_warning,
                                      is_of_memory ? "its driver warned of weak memory" : "its driver gave a warning"},
                                     {FindingKind::slowdown, "its hardware holds its clock down"},
                                     {FindingKind::low_rate, "it is far slower than its clock and bus allow"},
                                     {FindingKind::link_errors, "its PCIe link has errors"},
                                     {FindingKind::rate_drop, "its rate fell and stayed down"}}) {
    if (device.has(kind)) parts.emplace_back(phrase);
  }
  return joined(parts, " and ");
}

// For each card, the first of its trials with the worst verdict.
std::vector<const DeviceResult*> worst_trials(const Result& result) {
  std::vector<const DeviceResult*> worst;
  for (const DeviceResult& trial : result.devices) {
    if (!trial.counts) continue;
    const auto card =
        std::ranges::find(worst, trial.plan.card, [](const DeviceResult* each) { return each->plan.card; });
    if (card == worst.end()) {
      worst.push_back(&trial);
    } else if (trial.verdict > (*card)->verdict) {
      *card = &trial;
    }
  }
  return worst;
}

std::string summarize_many(const std::vector<const DeviceResult*>& cards) {
  std::vector<std::string> parts;
  for (const auto& [verdict, phrase] : {std::pair{Verdict::fail, "failed"},
                                        {Verdict::incomplete, "not fully tested"},
                                        {Verdict::degraded, "degraded"},
                                        {Verdict::pass, "passed"}}) {
    std::vector<std::string> ids;
    for (const DeviceResult* card : cards) {
      if (card->verdict == verdict) ids.push_back(card->plan.card);
    }
    if (ids.empty()) continue;
    parts.push_back(
        fmt::format("{} {}{}", ids.size(), phrase, verdict == Verdict::pass ? "" : " (" + joined(ids) + ")"));
  }
  return fmt::format("of {} devices, {}", cards.size(), joined(parts));
}

std::string shortfall_of(const DeviceResult& device) {
  if (device.has(FindingKind::target_mismatch))
    return "cannot run that code: a target mismatch, and no fault of the card";
  const auto limit = std::ranges::find(device.findings, FindingKind::host_limit, &Finding::kind);
  if (limit != device.findings.end()) return "was held back by the host: " + limit->message;
  return "was not fully tested: " + (device.problems.empty() ? "it did not finish" : device.problems.front());
}

}  // namespace

std::string summarize(const DeviceResult& device) {
  std::string name = device.info.kind == MemoryKind::host ? "host memory" : device.info.id();
  if (const Environment& environment = device.plan.job.environment;
      !environment.empty() && device.verdict != Verdict::pass) {
    name += " with " + describe(environment);
  }
  switch (device.verdict) {
    case Verdict::fail: return fmt::format("{} {}", name, failures_of(device));
    case Verdict::degraded: return fmt::format("{} returned the right data, but {}", name, degradation_of(device));
    case Verdict::incomplete: return fmt::format("{} {}", name, shortfall_of(device));
    case Verdict::pass: break;
  }
  const std::string right =
      fmt::format("{} returned the right data in all {} tested", name, format_bytes(device.tested_bytes()));
  const std::string by_design = fmt::format(", and its slow {} is by design", slow_amount(device, Verdict::pass));
  return right + (device.has(FindingKind::slow) ? by_design : "") +
         (device.has(FindingKind::throttling) ? ", though it throttled" : "") +
         (device.lacks_ecc_counts() ? "; its ECC counters cannot be read" : "");
}

std::string summarize(const Result& result) {
  if (result.verdict == Verdict::incomplete && !result.problems.empty()) return result.problems.front() + ".";
  const auto cards = worst_trials(result);
  if (cards.empty()) return "no GPU was found, so nothing was tested.";
  return (cards.size() == 1 ? summarize(*cards.front()) : summarize_many(cards)) + ".";
}

std::string describe_coverage(const DeviceResult& device) {
  return fmt::format("{} of {} ({})", format_bytes(device.tested_bytes()), format_bytes(device.info.memory_bytes),
                     format_share(ratio(device.tested_bytes(), device.info.memory_bytes)));
}

std::string describe_rate(double gbps, const DeviceInfo& device) {
  if (!device.peak_gbps) return format_gbps(gbps);
  return fmt::format("{}, {:.0f}% of its peak of {}", format_gbps(gbps), 100 * gbps / *device.peak_gbps,
                     format_gbps(*device.peak_gbps));
}

std::string describe_place(const Finding& finding) {
  if (finding.kind > FindingKind::slow) return "";
  if (finding.range.empty()) return "outside the arena";
  return (finding.errors || finding.slowness ? "" : "within ") + format_range(finding.range);
}

}  // namespace vramwalk
