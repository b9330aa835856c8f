// What a driver's message says of the card under test. Only the folder table/ decides that.
#pragma once

#include "model/events/telemetry.h"
#include "model/platform.h"

namespace vramwalk {

// A line of the system's log about the card. Nothing for one that the table lacks.
std::optional<DriverReported> report_for_line(std::string_view line, Platform platform);

// These two are what NVML announces.
DriverReported report_for_xid(u64 xid, Platform platform);
DriverReported report_for_lost_gpu(Platform platform);

}  // namespace vramwalk
