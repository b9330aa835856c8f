#include "core/launch_shape.h"

#include <fmt/core.h>

#include "core/input_error.h"
#include "core/text.h"

namespace vramwalk {

const LaunchShape* find_launch_shape(std::string_view name) {
  const auto* const shape = std::ranges::find(kLaunchShapes, name, &LaunchShape::name);
  return shape == kLaunchShapes.end() ? nullptr : shape;
}

std::vector<std::string> shape_choices() {
  std::vector<std::string> names{kAutoShape};
  for (const LaunchShape& shape : kLaunchShapes) names.emplace_back(shape.name);
  return names;
}

std::string parse_shape(const std::string& text) {
  if (text == kAutoShape || find_launch_shape(text) != nullptr) return text;
  throw InputError(fmt::format("unknown shape '{}'; {}", text, suggestion(text, shape_choices())));
}

}  // namespace vramwalk
