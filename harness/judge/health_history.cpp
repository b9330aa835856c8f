#include "judge/health_history.h"

#include "base/text.h"
#include "judge/slowness.h"

namespace vramwalk {
namespace {

struct Alarm {
  std::string_view name;
  FindingKind kind;
  const char* message;
  const char* action;
  Cause cause;
};

constexpr const char* kSinceBefore = ", since before this run";
constexpr const char* kIfResetSince =
    " The log may not show a reset. If you have reset the card, run this with the time since then, as in --since 10m.";
// The limit of NVIDIA's own health check, DCGM, for NVLink. It has none for C2C.
constexpr double kMostLinkErrorsPerSecond = 100;
constexpr const char* kContactVendor = "Contact the card's vendor.";
constexpr auto kAlarms = std::to_array<Alarm>({
    {alarms::kNeedsReset, FindingKind::hardware_event, "the driver says that the GPU needs a reset",
     "{Reset}, and test it again.", Cause::driver},
    {alarms::kNeedsReboot, FindingKind::hardware_event, "the driver says that the machine needs a restart",
     "Restart the machine, and test the card again.", Cause::driver},
    {alarms::kNeedsPeerDrain, FindingKind::hardware_warning, "the driver asks that all traffic between GPUs be stopped",
     "End the jobs that use several GPUs, and test the card again.", Cause::driver},
    {alarms::kUnrepairableMemory, FindingKind::hardware_event, "the card has memory that cannot be repaired",
     kContactVendor, Cause::vram},
    {alarms::kTooManyRetiredPages, FindingKind::hardware_event, "the card can retire no more pages", kContactVendor,
     Cause::vram},
    {alarms::kManyRemappedRows, FindingKind::hardware_warning, "512 or more rows were retired for uncorrectable errors",
     kContactVendor, Cause::vram},
    {alarms::kSramThreshold, FindingKind::hardware_warning,
     "errors in the chip's own memory have passed the vendor's limit", kContactVendor, Cause::vram},
    {alarms::kChannelRepairPending, FindingKind::repair_pending, "a bad memory channel waits to be replaced by a spare",
     "", Cause::vram},
    {alarms::kTpcRepairPending, FindingKind::repair_pending, "bad multiprocessors wait to be replaced by spares", "",
     Cause::driver},
});

Subject subject_of(Cause cause) { return {cause == Cause::vram ? Component::memory : Component::card}; }

std::optional<FindingKind> kind_of(const DriverReported& report) {
  if (report.verdict == Verdict::fail) return FindingKind::hardware_event;
  return report.verdict == Verdict::degraded ? std::optional(FindingKind::hardware_warning) : std::nullopt;
}

}  // namespace

// A driver that is reloaded counts from zero again. What it counts from then on is still new.
void HealthHistory::follow_falls(const Counters& read, Counters& counts) {
  vanished_.clear();
  for (const auto& [name, last] : last_read_) {
    const auto count = count_in(read, name);
    if (!count) vanished_.insert(name);
    if (!count || name == counters::kPendingRemaps) continue;
    if (*count < last) fallen_.insert(name);
    counts[name] += subtract_or_zero(*count, last);
  }
  for (const auto& [name, count] : read) last_read_[name] = count;
}

void HealthHistory::add(const HealthRead& read, Moment now) {
  // A card that has left the bus answers nothing, which must not wipe out what it said before.
  Counters counts = latest_.counters;
  const bool is_silent =
      (read.health.vbios.empty() && !latest_.vbios.empty()) || (!read.health.link_width && latest_.link_width);
  if (!is_silent) latest_ = read.health;
  const u64 nvlinks = count_of(latest_.nvlinks.value_or(Nvlinks{}));
  most_nvlinks_ = std::max(most_nvlinks_, nvlinks);
  if (nvlinks < most_nvlinks_ && !lost_nvlink_) {
    lost_nvlink_ = {.kind = FindingKind::link_down,
                    .message = fmt::format("{} of its {} NVLinks went down", most_nvlinks_ - nvlinks, most_nvlinks_),
                    .first_seen = now};
  }
  if (!sick_fabric_ && (latest_.fabric == FabricState::failed || latest_.fabric == FabricState::unhealthy)) {
    sick_fabric_ = {
        .kind = FindingKind::fabric,
        .message = latest_.fabric == FabricState::failed
                       ? "the card could not be joined to the NVLink switches"
                       : "the driver reports a bad route, lost bandwidth or a wrong set-up among the NVLink switches",
        .first_seen = was_read_ ? std::optional(now) : std::nullopt};
  }
  follow_falls(read.health.counters, counts);
  for (const auto& [name, count] : read.health.counters) {
    before_.try_emplace(name, count);
    counts[name] = std::max(counts[name], count);
    if (counts[name] > before_[name]) first_rises_.try_emplace(name, now);
  }
  latest_.counters = counts;
  for (const std::string& alarm : read.health.alarms)
    alarms_.try_emplace(alarm, was_read_ ? std::optional(now) : std::nullopt);
  if (!was_read_) first_seconds_ = now.seconds;
  last_seconds_ = now.seconds;
  if (read.log_position) log_position_ = read.log_position;
  was_read_ = true;
  is_closed_ = read.is_last;
}

void HealthHistory::add(const DriverReported& report, Moment now) {
  const auto is_same = [&](const auto& known) {
    return known.first.meaning == report.meaning && known.first.verdict == report.verdict &&
           known.first.is_from_before == report.is_from_before;
  };
  if (std::ranges::none_of(reports_, is_same)) reports_.emplace_back(report, now);
}

u64 HealthHistory::rise_of(const char* counter) const {
  return count_in(latest_.counters, counter).value_or(0) - count_in(before_, counter).value_or(0);
}

Finding HealthHistory::counter_finding(FindingKind kind, const char* counter, const std::string& message) const {
  const auto rise = first_rises_.find(counter);
  const bool is_new = rise != first_rises_.end();
  return {.kind = kind,
          .message = message + (is_new ? "" : kSinceBefore),
          .first_seen = is_new ? std::optional(rise->second) : std::nullopt};
}

// Under MIG a card gives only the counts for its life.
std::optional<Finding> HealthHistory::new_ecc_errors(FindingKind kind, const char* counter, const char* for_life,
                                                     const char* verb) const {
  const bool is_known = latest_.counters.contains(counter);
  const u64 count = rise_of(is_known ? counter : for_life);
  if (count == 0) return std::nullopt;
  return counter_finding(kind, is_known ? counter : for_life,
                         fmt::format("ECC {} {}{}", verb, counted(count, "new error"),
                                     is_known ? "" : ", in this or another MIG instance of the card"));
}

bool HealthHistory::rises_fast(const char* counter) const {
  return static_cast<double>(rise_of(counter)) >=
         kMostLinkErrorsPerSecond * std::max(1.0, last_seconds_ - first_seconds_);
}

std::optional<Finding> HealthHistory::c2c_errors() const {
  for (const char* counter : {counters::kC2cErrors, counters::kLinkReplays}) {
    if (rises_fast(counter)) {
      return counter_finding(FindingKind::link_errors, counter,
                             fmt::format("the C2C link had to repeat {} damaged packets", rise_of(counter)));
    }
  }
  return std::nullopt;
}

// PCIe allows one wrong bit in 10^12. A few replays in a short run say nothing of the rate.
std::optional<Finding> HealthHistory::link_errors() const {
  if (latest_.has_c2c_link) return c2c_errors();
  constexpr u64 kFewReplays = 80;
  constexpr double kAllowedErrorRate = 1e-12;
  const u64 replays = rise_of(counters::kLinkReplays);
  const auto gbps = link_gbps_of(latest_);
  if (replays <= kFewReplays || !gbps) return std::nullopt;
  const double bits = *gbps * 8e9 * (last_seconds_ - first_seconds_);
  if (static_cast<double>(replays) <= kAllowedErrorRate * bits) return std::nullopt;
  return counter_finding(FindingKind::link_errors, counters::kLinkReplays,
                         fmt::format("the PCIe link replayed {} packets, more than its standard allows", replays));
}

std::optional<Finding> HealthHistory::peer_link_errors() const {
  if (const u64 failures = rise_of(counters::kPeerLinkFailures)) {
    return counter_finding(
        FindingKind::peer_link_errors, counters::kPeerLinkFailures,
        fmt::format("its links to other cards had {} that a retry did not put right", counted(failures, "error")));
  }
  if (!rises_fast(counters::kPeerLinkErrors)) return std::nullopt;
  return counter_finding(
      FindingKind::peer_link_errors, counters::kPeerLinkErrors,
      fmt::format("its links to other cards had to repeat {} damaged packets", rise_of(counters::kPeerLinkErrors)));
}

// A card that has no link to a switch waits for nothing. One that joins the fabric during the run is in order.
std::optional<Finding> HealthHistory::fabric_trouble() const {
  if (sick_fabric_) return sick_fabric_;
  if (latest_.fabric != FabricState::waiting || !latest_.nvlinks.value_or(Nvlinks{}).contains(kSwitch))
    return std::nullopt;
  return Finding{.kind = FindingKind::fabric, .message = "the card still waits to be joined to the NVLink switches"};
}

std::vector<Finding> HealthHistory::memory_findings() const {
  std::vector<Finding> findings;
  const auto add = [&](FindingKind kind, const char* counter, const std::string& message) {
    findings.push_back(counter_finding(kind, counter, message));
  };
  const u64 old_errors = count_in(before_, counters::kUncorrected).value_or(0);
  if (const auto errors = new_ecc_errors(FindingKind::uncorrectable, counters::kUncorrected,
                                         counters::kLifetimeUncorrected, "could not correct")) {
    findings.push_back(*errors);
  } else if (old_errors > 0) {
    add(FindingKind::uncorrectable, counters::kUncorrected,
        "ECC has counted " + counted(old_errors, "uncorrectable error"));
    findings.back().action =
        "Restart the machine, so that the card retires the row and counts afresh. If errors come back, return the "
        "card.";
  }
  if (count_in(latest_.counters, counters::kFailedRemaps) > 0U)
    add(FindingKind::remap_failed, counters::kFailedRemaps, "a bad row or page could not be retired");
  if (const auto errors =
          new_ecc_errors(FindingKind::corrected, counters::kCorrected, counters::kLifetimeCorrected, "corrected"))
    findings.push_back(*errors);
  if (count_in(latest_.counters, counters::kPendingRemaps) > 0U) {
    add(FindingKind::remap_pending, counters::kPendingRemaps, "a bad row or page waits to be retired");
  } else if (const u64 count = rise_of(counters::kRetired)) {
    add(FindingKind::hardware_warning, counters::kRetired,
        fmt::format("{} more of its rows or pages had to be retired", count));
    findings.back().subject.component = Component::memory;
  }
  return findings;
}

std::vector<Finding> HealthHistory::findings() const {
  std::vector<Finding> findings = memory_findings();
  if (const auto errors = link_errors()) findings.emplace_back(*errors).subject.peer = kHostPeer;
  if (const auto errors = peer_link_errors()) findings.push_back(*errors);
  if (lost_nvlink_) findings.push_back(*lost_nvlink_);
  if (const auto trouble = fabric_trouble()) findings.push_back(*trouble);
  for (const auto& [name, moment] : alarms_) {
    const auto* const alarm = std::ranges::find(kAlarms, name, &Alarm::name);
    if (alarm == kAlarms.end()) continue;
    findings.push_back({.kind = alarm->kind,
                        .subject = name == alarms::kSramThreshold ? Subject{} : subject_of(alarm->cause),
                        .message = alarm->message + std::string(moment ? "" : kSinceBefore),
                        .first_seen = moment,
                        .action = advice_for(platform_, alarm->action),
                        .cause = alarm->cause});
  }
  for (const auto& [report, moment] : reports_) {
    if (const auto kind = kind_of(report)) {
      findings.push_back(
          {.kind = *kind,
           .subject = subject_of(report.cause),
           .message = report.meaning + (report.is_from_before ? ", before this run: " : ": ") + report.text,
           .first_seen = report.is_from_before ? std::nullopt : std::optional(moment),
           .action = report.action + (report.is_from_before ? kIfResetSince : ""),
           .cause = report.cause});
    }
  }
  return findings;
}

bool HealthHistory::has_failed() const {
  return std::ranges::any_of(findings(), [](const Finding& finding) { return finding.verdict == Verdict::fail; });
}

u64 HealthHistory::new_ecc_error_count() const {
  return std::max(rise_of(counters::kCorrected) + rise_of(counters::kUncorrected),
                  rise_of(counters::kLifetimeCorrected) + rise_of(counters::kLifetimeUncorrected));
}

u64 HealthHistory::new_hardware_errors() const {
  return static_cast<u64>(std::ranges::count_if(findings(), [](const Finding& finding) {
    return finding.kind == FindingKind::hardware_event && finding.first_seen;
  }));
}

bool HealthHistory::blames_us_or_card() const {
  return std::ranges::any_of(reports_, [](const auto& report) {
    return (kind_of(report.first) && !report.first.is_from_before) ||
           report.first.text.find("vramwalk") != std::string::npos;
  });
}

bool HealthHistory::saw_timeout() const {
  return std::ranges::any_of(reports_, [](const auto& report) { return report.first.cause == Cause::watchdog; });
}

void HealthHistory::report_to(TrialResult& result) const {
  result.telemetry.health = latest_;
  result.telemetry.counters_before = before_;
  result.telemetry.log_position = log_position_;
  // CUDA and HIP would have told of it, and Vulkan cannot.
  const bool has_ecc = result.info.ecc || latest_.ecc_enabled;
  if (has_ecc || (result.info.is_cuda_or_hip() && was_read_)) result.telemetry.ecc_enabled = has_ecc;
  extend(result.findings, findings());
  for (const auto& [report, moment] : reports_) {
    if (!kind_of(report))
      result.notes.push_back(
          fmt::format("After {} the driver logged: {}", format_seconds(moment.seconds), report.text));
  }
  if (alarms_.contains(alarms::kUnknownPageState)) {
    result.notes.emplace_back(
        "The card has bad pages, and before Linux 6.10 the driver cannot tell whether they were retired");
  }
  if (const u64 replays = rise_of(counters::kLinkReplays); replays > 0 && !link_errors())
    result.notes.push_back(
        fmt::format("The {} link replayed {}", latest_.has_c2c_link ? "C2C" : "PCIe", counted(replays, "packet")));
  for (const auto& [names, what] : {std::pair{&vanished_, "could no longer be read at the end"},
                                    {&fallen_, "fell during the run, as after a reset"}}) {
    if (names->empty()) continue;
    result.notes.push_back(fmt::format("These counters {}, so errors may have been missed: {}", what,
                                       joined({names->begin(), names->end()})));
  }
  if (lacks_last_reading() && !before_.empty())
    result.notes.emplace_back("The card's counters could not be read at the end, so new errors are unknown");
}

}  // namespace vramwalk
