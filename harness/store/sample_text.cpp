#include "store/sample_text.h"

#include <stdexcept>

#include "base/text.h"

namespace vramwalk {

std::string encode_samples(const std::vector<Sample>& samples) {
  const auto if_known = [](std::optional<u32> number) { return number ? fmt::format("{:x}", *number) : ""; };
  std::string text;
  for (const Sample& each : samples) {
    text += fmt::format("{:x},{:x},{:x},{},{};", each.offset, each.expected, each.read, if_known(each.reread),
                        if_known(each.unit));
  }
  return text;
}

std::vector<Sample> decode_samples(std::string_view text) {
  std::vector<Sample> samples;
  for (const std::string_view row : split(text, ';')) {
    if (row.empty()) continue;
    const auto cells = transformed(split(row, ','), [](std::string_view cell) { return whole_number(cell, 16); });
    const auto [offset, expected, read] = std::tuple(cells.at(0), cells.at(1), cells.at(2));
    if (!offset || !expected || !read) throw std::out_of_range("a sample lacks a number");
    samples.push_back({*offset, static_cast<u32>(*expected), static_cast<u32>(*read), cells.at(3), cells.at(4)});
  }
  return samples;
}

}  // namespace vramwalk
