#include "telemetry/earlier_events.h"

#include <re2/re2.h>

#include <chrono>

#include "driver_messages/lookup.h"
#include "telemetry/kernel_log.h"

namespace vramwalk {
namespace {

// NVIDIA's driver logs no reset. But it names a card's UUID once each time that it has set the card up, before the
// first Xid from then on. "reset done" is the kernel's own line for a reset through PCI.
bool starts_afresh(const KernelLine& line, const DeviceInfo& card) {
  static const RE2 afresh(
      R"(^NVRM: GPU at PCI:\S+ GPU-|GPU reset(?:\(\d+\))? succeeded|\[drm\] Initialized |: reset done$)", RE2::Latin1);
  if (line.text.starts_with("NVRM: loading NVIDIA")) return card.vendor == "NVIDIA";
  return line.is_about(card) && RE2::PartialMatch({line.text.data(), line.text.size()}, afresh);
}

}  // namespace

EarlierEvents read_earlier_events(const std::vector<DeviceInfo>& cards, const LogLimits& limits) {
  // This clock, like the log's, starts with the machine and stands still while it sleeps.
  const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  EarlierEvents earlier;
  KernelLogReader log(0);
  log.read([&](const KernelLine& line) {
    if (limits.since_seconds && (*limits.since_seconds == 0 || line.seconds < now - *limits.since_seconds)) return;
    for (const DeviceInfo& card : cards) {
      if (starts_afresh(line, card)) earlier.by_device.erase(card.id());
      if (!line.is_about(card) || line.number < count_in(limits.acknowledged, card.pci)) continue;
      auto report = report_for_line(line.text, card.platform);
      if (!report || report->verdict != Verdict::fail) continue;
      report->is_from_before = true;
      std::vector<DriverReported>& known = earlier.by_device[card.id()];
      if (!includes(known, report->meaning, &DriverReported::meaning)) known.push_back(*report);
    }
  });
  earlier.position = log.position();
  return earlier;
}

}  // namespace vramwalk
