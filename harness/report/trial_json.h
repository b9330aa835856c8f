#pragma once

#include "core/result.h"
#include "report/json_values.h"

namespace vramwalk::json {

Json identity_json(const DeviceInfo& info);
Json health_json(const Health& health);
Json device_json(const DeviceResult& device);

}  // namespace vramwalk::json
