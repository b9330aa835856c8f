// The fatal events that the kernel logged before a run.
#pragma once

#include <map>

#include "model/device_info.h"
#include "model/events/telemetry.h"

namespace vramwalk {

// Which of the earlier lines count.
struct LogLimits {
  std::optional<double> since_seconds;      // before now
  std::map<std::string, u64> acknowledged;  // by PCI address: the position up to which a card's lines are dealt with
};

// What the log holds against some cards.
struct EarlierEvents {
  std::optional<u64> position;  // of the next line; nothing where the log cannot be read
  std::map<std::string, std::vector<DriverReported>> by_device;
};

// An event stands until the log shows that the card's driver was loaded again, or that the card was reset.
EarlierEvents read_earlier_events(const std::vector<DeviceInfo>& cards, const LogLimits& limits);

}  // namespace vramwalk
