#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/range.h"

namespace vramwalk {

// The errors of one API. Each leads to a rule, or to none if it is no error.
class ErrorCodes {
 public:
  using Meaning = std::optional<size_t>;

  void add_number(std::int64_t number, Meaning rule);
  void add_name(std::string_view name, Meaning rule);

  // `text` is a whole number, in decimal or in hexadecimal, or normalized text that starts with a name.
  [[nodiscard]] std::optional<Meaning> find(std::string_view text) const;

 private:
  std::map<u32, Meaning> by_number_;
  std::map<std::string, Meaning> by_name_;
};

bool starts_number(std::string_view text);

}  // namespace vramwalk
