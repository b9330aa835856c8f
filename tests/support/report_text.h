// For reading text reports, whose lines break wherever they are full.
#pragma once

#include <gmock/gmock.h>

#include <sstream>
#include <string>

namespace vramwalk::test {

// The words with one blank between them.
inline std::string unwrapped(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return line;
}

// Matches a report that has these words, however they are laid out.
inline auto says(const std::string& words) { return ::testing::ResultOf(unwrapped, ::testing::HasSubstr(words)); }

}  // namespace vramwalk::test
