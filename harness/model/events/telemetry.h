// The events that tell what a card and its driver say.
#pragma once

#include "model/cause.h"
#include "model/health.h"
#include "model/verdict.h"

namespace vramwalk {

// A new reading of the card's sensors.
struct SensorsRead {
  Sensors sensors;
};
VRAMWALK_EVENT(SensorsRead, "sensors-read", sensors)

// At the start, on every change, and at the end.
struct HealthRead {
  Health health;
  std::optional<u64> log_position;  // in the system's log, where that is readable
  bool is_last = false;
};
VRAMWALK_EVENT(HealthRead, "health-read", health, log_position, is_last)

// An Xid, or a line of the system's log about this card, with what the table of driver messages says of it.
struct DriverReported {
  std::string text{};
  std::string meaning;
  Cause cause = Cause::driver;
  std::string action;
  Verdict verdict = Verdict::pass;  // for a pass, it is only a note
  bool is_from_before = false;      // it was logged before the run
};
VRAMWALK_EVENT(DriverReported, "driver-reported", text, meaning, cause, action, verdict, is_from_before)

// One of the three events above, of the second card of a pair.
struct PeerRead {
  std::optional<Sensors> sensors{};
  std::optional<HealthRead> health{};
  std::optional<DriverReported> report{};
};
VRAMWALK_EVENT(PeerRead, "peer-read", sensors, health, report)

}  // namespace vramwalk
