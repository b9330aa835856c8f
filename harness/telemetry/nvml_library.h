// NVML, loaded and started, and how its functions are called.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "telemetry/nvml_abi.h"

namespace vramwalk::nvml {

// Nothing where it is missing, or does not start.
std::optional<Api> start();

// A function that this driver lacks fails like any other.
template <class Function, class... Arguments>
int try_call(Function* function, Arguments... arguments) {
  return function == nullptr ? -1 : function(arguments...);
}

// Empty where it fails. The last two parameters are the text and its room.
template <class Function, class... Arguments>
std::string text_of(Function* function, Arguments... arguments) {
  constexpr u32 kLongest = 127;
  std::array<char, kLongest + 1> text{};
  return try_call(function, arguments..., text.data(), kLongest) == kSuccess ? text.data() : "";
}

}  // namespace vramwalk::nvml
