#include "scheduler/reset_pacer.h"

namespace vramwalk {

void ResetPacer::add(size_t card, const Event& event, double now) {
  const auto* const end = std::get_if<WorkerEnded>(&event);
  if (end == nullptr && !std::holds_alternative<DeviceFailed>(event)) return;
  const bool ended_well = end != nullptr && (end->ending == Ending::exited || end->ending == Ending::stopped);
  if (testing_.erase(card) == 0 || ended_well) return;
  faults_.push_back(now);
  faulty_.insert(card);
}

bool ResetPacer::may_start(size_t card, double now) const {
  constexpr double kMinute = 60;
  constexpr int kMostFaults = 3;
  const auto recent = std::ranges::count_if(faults_, [&](double then) { return now - then < kMinute; });
  const auto expected = std::ranges::count_if(testing_, [&](size_t other) { return faulty_.contains(other); });
  return !faulty_.contains(card) || recent + expected < kMostFaults;
}

void ResetPacer::start(size_t card) { testing_.insert(card); }

}  // namespace vramwalk
