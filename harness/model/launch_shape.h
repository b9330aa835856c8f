// How a streaming kernel is laid over the card. Every shape does the same work, and only its speed differs.
#pragma once

#include <array>
#include <optional>

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {

// One value of --shape.
struct LaunchShape {
  std::string_view name = "default";
  u32 loads = 4;  // that a thread has in flight
  // One block for each tile. Otherwise the grid is what the driver says fits on the card at once.
  bool tiled = false;

  bool operator==(const LaunchShape&) const = default;
};

// The default comes first.
inline constexpr auto kLaunchShapes =
    std::to_array<LaunchShape>({{}, {"loads-8", 8, false}, {"tiled", 4, true}, {"tiled-loads-8", 8, true}});

// As a value of --shape: time them all, and take the fastest.
inline constexpr const char* kAutoShape = "auto";

// The shapes of one run. There are two, because a grid of many blocks can be the fastest and yet hold up the kernels
// whose blocks all add to one checksum.
struct ShapeChoice {
  LaunchShape check{};     // of `fill`, `check` and `rewrite`
  LaunchShape checksum{};  // of `checksum` and the other streaming kernels that compute one

  bool operator==(const ShapeChoice&) const = default;

  // As --shape takes it: one name, or two with a plus between them.
  [[nodiscard]] std::string name() const {
    return check == checksum ? std::string(check.name) : fmt::format("{}+{}", check.name, checksum.name);
  }
};

// Nothing for any other text.
inline std::optional<ShapeChoice> find_shapes(std::string_view text) {
  const auto names = split(text, '+');
  if (names.empty() || names.size() > 2) return std::nullopt;
  const auto* const check = std::ranges::find(kLaunchShapes, names.front(), &LaunchShape::name);
  const auto* const checksum = std::ranges::find(kLaunchShapes, names.back(), &LaunchShape::name);
  if (check == kLaunchShapes.end() || checksum == kLaunchShapes.end()) return std::nullopt;
  return ShapeChoice{*check, *checksum};
}

// What --shape takes. The parser throws InputError.
inline std::vector<std::string> shape_choices() {
  std::vector<std::string> names{kAutoShape};
  for (const LaunchShape& shape : kLaunchShapes) names.emplace_back(shape.name);
  return names;
}
inline std::string parse_shape(const std::string& text) {
  if (text == kAutoShape || find_shapes(text)) return text;
  throw InputError(fmt::format("unknown shape '{}'; {}", text, suggestion(text, shape_choices())));
}

}  // namespace vramwalk
