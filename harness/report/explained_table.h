#pragma once

#include <string>
#include <vector>

namespace vramwalk {

// A table with what it shows in words, which the text report and the web page each lay out in their own way.
struct ExplainedTable {
  std::string title;
  std::vector<std::vector<std::string>> rows{};  // the head first; none where there is nothing to show
  std::vector<std::string> sentences{};
};

}  // namespace vramwalk
