#include "analysis/health_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace vramwalk {
namespace {

// Only what the rules put down to the hardware or its firmware with little doubt. Another program's bug also gives
// Xids.
std::optional<FindingKind> kind_of(const DriverReported& report) {
  if (report.cause == "vram") return report.weight >= 80 ? FindingKind::hardware_event : FindingKind::hardware_warning;
  const bool is_hardware = report.cause == "bus-or-power" || report.cause == "driver";
  return is_hardware && report.weight >= 70 ? std::optional(FindingKind::hardware_event) : std::nullopt;
}

}  // namespace

void HealthHistory::add(const HealthRead& read, Moment now) {
  // A card that has left the bus answers nothing, which must not wipe out what it said before.
  Counters counts = latest_.counters;
  if (!was_read_ || !read.health.vbios.empty()) latest_ = read.health;
  for (const auto& [name, count] : read.health.counters) {
    before_.try_emplace(name, count);
    counts[name] = std::max(counts[name], count);
    if (count > before_[name]) first_rises_.try_emplace(name, now);
  }
  latest_.counters = counts;
  if (read.log_position) log_position_ = read.log_position;
  was_read_ = true;
  is_closed_ = read.is_last;
}

void HealthHistory::add(const DriverReported& report, Moment now) {
  const auto is_same = [&](const auto& known) { return known.first.meaning == report.meaning; };
  if (std::ranges::none_of(reports_, is_same)) reports_.emplace_back(report, now);
}

u64 HealthHistory::rise_of(const char* counter) const {
  return count_in(latest_.counters, counter).value_or(0) - count_in(before_, counter).value_or(0);
}

std::vector<Finding> HealthHistory::findings() const {
  std::vector<Finding> findings;
  const auto add = [&](FindingKind kind, const char* counter, const std::string& message) {
    const auto rise = first_rises_.find(counter);
    const bool is_new = rise != first_rises_.end();
    findings.push_back({.kind = kind,
                        .range = {},
                        .message = message + (is_new ? "" : ", since before this run"),
                        .first_seen = is_new ? std::optional(rise->second) : std::nullopt});
  };
  if (const u64 count = rise_of(counters::kUncorrected))
    add(FindingKind::uncorrectable, counters::kUncorrected, "ECC could not correct " + counted(count, "new error"));
  if (count_in(latest_.counters, counters::kFailedRemaps) > 0U)
    add(FindingKind::remap_failed, counters::kFailedRemaps, "a bad row or page could not be retired");
  if (const u64 count = rise_of(counters::kCorrected))
    add(FindingKind::corrected, counters::kCorrected, "ECC corrected " + counted(count, "new error"));
  if (count_in(latest_.counters, counters::kPendingRemaps) > 0U) {
    add(FindingKind::remap_pending, counters::kPendingRemaps, "a bad row or page waits to be retired");
  } else if (const u64 count = rise_of(counters::kRetired)) {
    add(FindingKind::hardware_warning, counters::kRetired,
        fmt::format("{} more of its rows or pages had to be retired", count));
  }
  for (const auto& [report, moment] : reports_) {
    if (const auto kind = kind_of(report)) {
      findings.push_back({.kind = *kind,
                          .range = {},
                          .message = report.meaning + ": " + report.text,
                          .first_seen = moment,
                          .action = report.action,
                          .cause = report.cause});
    }
  }
  return findings;
}

bool HealthHistory::has_failed() const {
  return std::ranges::any_of(findings(), [](const Finding& finding) { return verdict_of(finding) == Verdict::fail; });
}

void HealthHistory::report_to(DeviceResult& result) const {
  result.health = latest_;
  result.counters_before = before_;
  std::ranges::copy(findings(), std::back_inserter(result.findings));
  for (const auto& [report, moment] : reports_) {
    if (!kind_of(report))
      result.notes.push_back(
          fmt::format("After {} the driver logged: {}", format_seconds(moment.seconds), report.text));
  }
  if (const u64 replays = rise_of(counters::kLinkReplays))
    result.notes.push_back("The PCIe link replayed " + counted(replays, "packet"));
  if (lacks_last_reading() && !before_.empty())
    result.notes.emplace_back("The card's counters could not be read at the end, so new errors are unknown");
}

}  // namespace vramwalk
