// How a streaming kernel is laid over the card. Every shape does the same work, and only its speed differs.
#pragma once

#include <array>

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {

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

// Null for any other name.
inline const LaunchShape* find_launch_shape(std::string_view name) {
  const auto* const shape = std::ranges::find(kLaunchShapes, name, &LaunchShape::name);
  return shape == kLaunchShapes.end() ? nullptr : shape;
}

// What --shape takes. The parser throws InputError.
inline std::vector<std::string> shape_choices() {
  std::vector<std::string> names{kAutoShape};
  for (const LaunchShape& shape : kLaunchShapes) names.emplace_back(shape.name);
  return names;
}
inline std::string parse_shape(const std::string& text) {
  if (text == kAutoShape || find_launch_shape(text) != nullptr) return text;
  throw InputError(fmt::format("unknown shape '{}'; {}", text, suggestion(text, shape_choices())));
}

}  // namespace vramwalk
