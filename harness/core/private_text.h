#pragma once

#include <string>
#include <utility>

namespace vramwalk {

// Text that identifies a machine or a card. `report --redact` empties it, and takes it out of every other text.
struct PrivateText : std::string {
  using std::string::string;
  PrivateText() = default;
  PrivateText(std::string text) : std::string(std::move(text)) {}  // NOLINT(google-explicit-constructor)
};

}  // namespace vramwalk
