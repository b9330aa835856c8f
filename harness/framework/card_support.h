// Whether a framework runs on a card, and what to do if it does not.
#pragma once

#include "model/device_info.h"
#include "model/explanation.h"
#include "model/framework.h"

namespace vramwalk {

// For a card that is not here, `card` needs only its target and its platform.
CardSupport support_for(const Framework& framework, const DeviceInfo& card);

// For the cards of one machine, on which the override has that value.
std::vector<CardSupport> support_for_all(const Framework& framework, const std::vector<DeviceInfo>& cards,
                                         const std::optional<std::string>& override);

// A framework with the targets that a log lists, if it lists any.
std::optional<Framework> framework_in(const Facts& facts);

}  // namespace vramwalk
