// What is known of the builds that frameworks offer.
#pragma once

#include <optional>
#include <string>

#include "model/platform.h"

namespace vramwalk {

// What to install for a card, as the object of "install". `framework` is a name such as PyTorch.
std::string build_for(const std::string& target, const std::string& framework);

// What to do about missing code where the framework's targets are not known. `target` is the card's, or empty.
std::string advice_without_framework(const std::string& target, Platform platform);

// The value that makes a chip pass for one that most frameworks are built for. Nothing if it is such a chip itself, or
// can run the code of none.
std::optional<std::string> usual_override_for(const std::string& chip);

}  // namespace vramwalk
