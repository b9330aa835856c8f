#pragma once

#include <optional>

#include "base/text.h"
#include "model/verdict.h"
#include "report/layout.h"

namespace vramwalk {

// Colour for a terminal, or none, and the width of its paragraphs. Colour is never the only signal.
class Palette {
 public:
  explicit Palette(bool coloured, std::optional<size_t> terminal_columns = std::nullopt)
      : coloured_(coloured), terminal_columns_(terminal_columns) {}

  [[nodiscard]] bool is_for_terminal() const { return terminal_columns_.has_value(); }
  [[nodiscard]] size_t columns() const {
    constexpr size_t kWidestReadable = 100;
    return std::min(terminal_columns_.value_or(kTextColumns), kWidestReadable);
  }

  [[nodiscard]] std::string wrap(std::string_view text, size_t indent = 0, size_t hang = 0) const {
    return paragraph(text, indent, hang, columns());
  }

  [[nodiscard]] std::string bold(std::string_view text) const { return paint("1", text); }
  [[nodiscard]] std::string faint(std::string_view text) const { return paint("2", text); }

  [[nodiscard]] std::string as(Verdict verdict, std::string_view text) const {
    if (verdict == Verdict::pass) return paint("32", text);
    return paint(verdict == Verdict::fail ? "1;31" : "1;33", text);
  }

 private:
  [[nodiscard]] std::string paint(const char* code, std::string_view text) const {
    return coloured_ ? std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m") : std::string(text);
  }

  bool coloured_;
  std::optional<size_t> terminal_columns_;
};

}  // namespace vramwalk
