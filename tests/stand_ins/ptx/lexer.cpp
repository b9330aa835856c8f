#include "stand_ins/ptx/lexer.h"

#include <fmt/core.h>

#include <cctype>
#include <stdexcept>

#include "base/text.h"

namespace vramwalk::sim::ptx {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' || letter == '%' ||
         letter == '.';
}

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

}  // namespace

void SourceLine::fail(std::string_view problem) const {
  std::string plain(trimmed(text));
  std::ranges::replace(plain, '\t', ' ');
  throw std::runtime_error(fmt::format("PTX line {}: {}: {}", number, problem, printable(plain)));
}

// An image in memory ends in a zero byte.
Lexer::Lexer(std::string_view text) : later_lines_(text.substr(0, text.find('\0'))) { advance(); }

std::string_view Lexer::take() {
  if (token_.empty()) line_.fail("the text ends too early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::take_if(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!take_if(token)) line_.fail(fmt::format("expected '{}'", token));
}

bool Lexer::at_number() const { return token_ == "-" || (!token_.empty() && token_[0] >= '0' && token_[0] <= '9'); }

u64 Lexer::take_number() {
  const bool negative = take_if("-");
  const bool hexadecimal = token_.starts_with("0x") || token_.starts_with("0f");
  const std::optional<u64> number = hexadecimal ? whole_number(token_.substr(2), 16) : whole_number(token_);
  if (!number) line_.fail("expected a number");
  advance();
  return negative ? 0 - *number : *number;
}

void Lexer::advance() {
  token_ = {};
  while (true) {
    while (!rest_of_line_.empty() && is_blank(rest_of_line_.front())) rest_of_line_.remove_prefix(1);
    if (!rest_of_line_.empty() && !rest_of_line_.starts_with("//")) break;
    if (later_lines_.empty()) return;
    rest_of_line_ = later_lines_.substr(0, later_lines_.find('\n'));
    later_lines_.remove_prefix(std::min(rest_of_line_.size() + 1, later_lines_.size()));
    line_ = {line_.number + 1, rest_of_line_};
  }
  const auto word_length = std::ranges::find_if_not(rest_of_line_, is_in_word) - rest_of_line_.begin();
  token_ = rest_of_line_.substr(0, std::max<size_t>(static_cast<size_t>(word_length), 1));
  rest_of_line_.remove_prefix(token_.size());
}

}  // namespace vramwalk::sim::ptx
