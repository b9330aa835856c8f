#pragma once

#include "model/health.h"
#include "telemetry/nvml_library.h"

namespace vramwalk {

// Adds the state of a card's NVLinks and of their fabric, and their error counters, to `health`.
void read_nvlinks(const nvml::Api& api, nvml::Handle card, Health& health);

}  // namespace vramwalk
