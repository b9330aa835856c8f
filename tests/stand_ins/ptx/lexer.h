// Cuts PTX text into words and punctuation, and keeps track of the line for error messages.
#pragma once

#include <string_view>

#include "base/range.h"

namespace vramwalk::sim::ptx {

struct SourceLine {
  u32 number = 0;
  std::string_view text;

  // Throws std::runtime_error.
  [[noreturn]] void fail(std::string_view problem) const;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  // The next token, which is empty at the end of the text, and its line.
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] const SourceLine& line() const { return line_; }

  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);

  // An integer, which may be negative, or the bits of a float.
  [[nodiscard]] bool at_number() const;
  u64 take_number();

 private:
  void advance();

  std::string_view later_lines_;
  std::string_view rest_of_line_;
  std::string_view token_;
  SourceLine line_;
};

}  // namespace vramwalk::sim::ptx
