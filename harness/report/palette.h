#pragma once

#include "base/text.h"
#include "model/result.h"
#include "report/layout.h"

namespace vramwalk {

// Colour for a terminal, or none, and the width of its paragraphs. Colour is never the only signal.
class Palette {
 public:
  explicit Palette(bool coloured, size_t columns = kTextColumns) : coloured_(coloured), columns_(columns) {}

  [[nodiscard]] size_t columns() const { return columns_; }

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string faint(std::string_view text) const { return paint("2", text); }

  [[nodiscard]] std::string as(Verdict verdict, std::string_view text) const {
    if (verdict == Verdict::pass) return paint("32", text);
    return paint(verdict == Verdict::fail ? "1;31" : "1;33", text);
  }

  [[nodiscard]] std::string badge(Verdict verdict) const { return as(verdict, upper_case(name_of(verdict))); }

 private:
  [[nodiscard]] std::string paint(const char* code, std::string_view text) const {
    return coloured_ ? std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m") : std::string(text);
  }

  bool coloured_;
  size_t columns_;
};

}  // namespace vramwalk
