// The programs that use an NVIDIA card.
#pragma once

#include "model/health.h"
#include "telemetry/nvml_library.h"

namespace vramwalk {

bool has_compute_process(const nvml::Api& api, nvml::Handle card);
// Sets `other_processes` and `sees_graphics`. A graphics program counts only while it keeps the card busy.
void count_other_processes(const nvml::Api& api, nvml::Handle card, Sensors& sensors);
// Those that hold the most memory, but for vramwalk.
std::vector<std::string> name_other_programs(const nvml::Api& api, nvml::Handle card);

}  // namespace vramwalk
