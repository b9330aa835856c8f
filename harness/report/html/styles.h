#pragma once

#include <string_view>
#include <vector>

namespace vramwalk::html {

// A style sheet that is built into the program.
struct StyleFile {
  std::string_view name;
  std::string_view text;
};

const std::vector<StyleFile>& built_in_styles();

}  // namespace vramwalk::html
