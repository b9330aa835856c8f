// The system that a run is made on, and the words that suit it.
#pragma once

#include <string>
#include <string_view>

#include "base/enum.h"

namespace vramwalk {

// An operating system.
VRAMWALK_ENUM(Platform, linux_, windows)

// "Linux", "Windows".
const char* title_of(Platform platform);

// Quoted where that system's shell needs it.
std::string shell_word(Platform platform, std::string_view text);

// Fills in the fields of built-in advice: {Reset} is what resets a card on that system, {log} is where its driver
// writes, and {xid} is an error there.
std::string advice_for(Platform platform, std::string_view advice);

inline constexpr const char* kOverrideIsIgnored =
    "HSA_OVERRIDE_GFX_VERSION does nothing on Windows, where HIP always runs the code of the card's own chip";

}  // namespace vramwalk
