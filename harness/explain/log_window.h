#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.h"
#include "base/text_decoder.h"
#include "explain/prose.h"

namespace vramwalk {

// A log as it streams by, in the form that rules are matched against: lower case, without line prefixes, blanks,
// line breaks, quotation marks or anything outside ASCII. So a message reads the same however it was wrapped.
class LogWindow {
 public:
  // No match is longer.
  static constexpr size_t kLongestMatch = 1024;

  // `scan` is to look at the matches that start in that range of `normalized()`.
  explicit LogWindow(std::function<void(Range starts)> scan) : scan_(std::move(scan)) {}

  void feed(std::string_view bytes);
  void finish();

  [[nodiscard]] std::string_view normalized() const { return normalized_; }
  // How much normalized text has left the window.
  [[nodiscard]] u64 passed() const { return passed_; }
  [[nodiscard]] u64 lines_read() const { return line_number_ - 1; }
  [[nodiscard]] bool has_text() const { return passed_ > 0 || !pieces_.empty(); }

  // These take a position in `normalized()`.
  [[nodiscard]] u64 line_at(size_t position) const { return piece_at(position).line; }
  [[nodiscard]] std::string_view whole_line(size_t position) const;
  [[nodiscard]] bool is_link_title(size_t position) const {
    return titles_.has_seen_list() && piece_at(position).is_link_title;
  }
  // Printable, and cut around that place if it is long.
  [[nodiscard]] std::string excerpt_at(size_t position) const;
  // From there to the end of the word or the number, as it was written.
  [[nodiscard]] std::string_view word_at(size_t position) const;
  // Where the next line starts.
  [[nodiscard]] size_t end_of_line(size_t position) const;
  // The line as it was, cut in two just before that character.
  [[nodiscard]] std::pair<std::string_view, std::string_view> text_around(size_t position) const;

 private:
  // A line, or a part of one that is very long or has breaks inside.
  struct Piece {
    u64 line = 0;
    size_t text_begin = 0;
    size_t text_size = 0;
    size_t prefix_size = 0;
    size_t normalized_begin = 0;
    bool is_link_title = false;
  };

  [[nodiscard]] const Piece& piece_at(size_t position) const;
  void add_part(std::string_view part);
  void add_piece(std::string_view text, bool starts_line);
  void slide();

  std::function<void(Range)> scan_;
  TextDecoder decoder_;
  LinkLists titles_;
  std::string unfinished_;
  bool mid_line_ = false;
  u64 line_number_ = 1;
  std::string text_;
  std::string normalized_;
  std::vector<Piece> pieces_;
  mutable size_t last_asked_ = 0;
  size_t scanned_ = 0;
  size_t kept_text_ = 0;
  u64 passed_ = 0;
};

}  // namespace vramwalk
