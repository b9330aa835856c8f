#pragma once

#include "model/health.h"
#include "telemetry/nvml_library.h"

namespace vramwalk {

// Whether the card is joined to its processor by NVLink-C2C, as on Grace. Its PCIe link then carries no data.
bool has_c2c_link(const nvml::Api& api, nvml::Handle card);

void read_c2c_counters(const nvml::Api& api, nvml::Handle card, Health& health);

}  // namespace vramwalk
