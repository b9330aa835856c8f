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

// A whole number among the card's fields. `scope` is the number of a link, for a field that each link has.
inline std::optional<u64> read_field(const Api& api, Handle card, u32 which, u32 scope = 0) {
  FieldValue answer{};
  answer.field = which;
  answer.scope = scope;
  const bool answered = try_call(api.fields, card, 1, &answer) == kSuccess && answer.status == kSuccess;
  return answered && answer.type != kDoubleValue ? std::optional(answer.value) : std::nullopt;
}

// Empty where it fails. The last two parameters are the text and its room.
template <class Function, class... Arguments>
std::string text_of(Function* function, Arguments... arguments) {
  constexpr u32 kLongest = 127;
  std::array<char, kLongest + 1> text{};
  return try_call(function, arguments..., text.data(), kLongest) == kSuccess ? text.data() : "";
}

}  // namespace vramwalk::nvml
