#include "analysis/run_history.h"

namespace vramwalk {

void RunHistory::add(const Record& record) {
  result_.seconds = record.seconds;
  const Event& event = record.event;
  if (const auto* found = std::get_if<DeviceFound>(&event)) {
    devices_.emplace_back(found->info, result_.run.tests);
  } else if (!record.device.empty()) {
    for (DeviceHistory& device : devices_) {
      if (device.info().id() == record.device) device.add(event);
    }
  } else if (const auto* start = std::get_if<RunStarted>(&event)) {
    result_.run = *start;
  } else if (const auto* missing = std::get_if<MissingBackend>(&event)) {
    result_.missing_backends.push_back(*missing);
  } else if (const auto* problem = std::get_if<Problem>(&event)) {
    result_.problems.push_back(problem->message);
  } else if (const auto* end = std::get_if<RunEnded>(&event)) {
    ended_ = true;
    if (!end->stopped_by.empty()) result_.problems.push_back("the run was stopped by " + end->stopped_by);
  }
}

bool RunHistory::has_failed() const { return std::ranges::any_of(devices_, &DeviceHistory::has_failed); }

std::optional<Recovery> RunHistory::recovery_for(const std::string& device) const {
  const auto history = std::ranges::find(devices_, device, [](const DeviceHistory& each) { return each.info().id(); });
  auto recovery = history == devices_.end() ? std::nullopt : history->recovery();
  if (recovery) recovery->elapsed_seconds = result_.seconds;
  return recovery;
}

Result RunHistory::result() const {
  Result result = result_;
  if (!ended_)
    result.problems.emplace_back("the run has no end: it is still going, was killed, or the machine went down");
  result.verdict = result.problems.empty() && !devices_.empty() ? Verdict::pass : Verdict::incomplete;
  for (const DeviceHistory& device : devices_) {
    result.devices.push_back(device.result(result.run));
    result.verdict = std::max(result.verdict, result.devices.back().verdict);
  }
  return result;
}

}  // namespace vramwalk
