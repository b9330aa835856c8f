// The system that a run is made on, and the words that suit it.
#pragma once

#include <string>
#include <string_view>

#include "base/enum.h"

namespace vramwalk {

VRAMWALK_ENUM(Platform, linux_, windows)

// "Linux", "Windows".
const char* title_of(Platform platform);

// Quoted where that system's shell needs it.
std::string shell_word(Platform platform, std::string_view text);

// Advice is written for Linux. This puts in what a Windows user would do instead.
std::string advice_for(Platform platform, std::string advice);

inline constexpr const char* kOverrideIsIgnored =
    "HSA_OVERRIDE_GFX_VERSION does nothing on Windows, where HIP always runs the code of the card's own chip";

}  // namespace vramwalk
