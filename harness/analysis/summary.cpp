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
  return joined(parts, " and ");
}

std::string slow_amount(const DeviceResult& device, Verdict verdict) {
  u64 bytes = 0;
  for (const Finding& finding : device.findings) bytes += verdict_of(finding) == verdict ? finding.range.size() : 0;
  return format_bytes(bytes);
}

std::string summarize(const DeviceResult& device) {
  const std::string name = device.info.kind == MemoryKind::host ? "host memory" : device.info.id();
  switch (device.verdict) {
    case Verdict::fail: return fmt::format("{} {}", name, failures_of(device));
    case Verdict::degraded:
      return fmt::format("{} returned the right data, but {} of it is slow", name,
                         slow_amount(device, Verdict::degraded));
    case Verdict::incomplete:
      return fmt::format("{} was not fully tested: {}", name,
                         device.problems.empty() ? "it did not finish" : device.problems.front());
    case Verdict::pass: break;
  }
  const std::string right =
      fmt::format("{} returned the right data in all {} tested", name, format_bytes(device.tested_bytes()));
  return device.findings.empty()
             ? right
             : fmt::format("{}, and its slow {} is by design", right, slow_amount(device, Verdict::pass));
}

std::string summarize_many(const Result& result) {
  std::vector<std::string> parts;
  for (const auto& [verdict, phrase] : {std::pair{Verdict::fail, "failed"},
                                        {Verdict::incomplete, "not fully tested"},
                                        {Verdict::degraded, "degraded"},
                                        {Verdict::pass, "passed"}}) {
    std::vector<std::string> ids;
    for (const DeviceResult& device : result.devices) {
      if (device.verdict == verdict) ids.push_back(device.info.id());
    }
    if (ids.empty()) continue;
    parts.push_back(
        fmt::format("{} {}{}", ids.size(), phrase, verdict == Verdict::pass ? "" : " (" + joined(ids) + ")"));
  }
  return fmt::format("of {} devices, {}", result.devices.size(), joined(parts));
}

}  // namespace

std::string summarize(const Result& result) {
  if (result.verdict == Verdict::incomplete && !result.problems.empty()) return result.problems.front() + ".";
  if (result.devices.empty()) return "no GPU was found, so nothing was tested.";
  return (result.devices.size() == 1 ? summarize(result.devices.front()) : summarize_many(result)) + ".";
}

std::string describe_coverage(const DeviceResult& device) {
  return fmt::format("{} of {} ({})", format_bytes(device.tested_bytes()), format_bytes(device.info.memory_bytes),
                     format_share(ratio(device.tested_bytes(), device.info.memory_bytes)));
}

}  // namespace vramwalk
