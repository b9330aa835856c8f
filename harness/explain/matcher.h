// Finds the rules in normalized text.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explain/facts.h"

namespace vramwalk {

class Matcher : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  Matcher();
  ~Matcher();

  // The longest match of any rule at the first place where there is one. It is a part of `text`.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text, size_t from) const;

  // `find` passes this rule over from now on.
  void retire(size_t rule);

  // Which rules match at the start of `match`, and what one of them captures there by name.
  [[nodiscard]] std::vector<size_t> rules_at(std::string_view match) const;
  [[nodiscard]] Captures captures(size_t rule, std::string_view match) const;
  [[nodiscard]] size_t length_of(size_t rule, std::string_view match) const;

 private:
  void compile_search();

  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace vramwalk
