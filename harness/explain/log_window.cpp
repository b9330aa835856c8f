#include "explain/log_window.h"

#include <utf8.h>

#include "base/log_prefix.h"
#include "base/text.h"
#include "driver_messages/table.h"
#include "explain/log_cleaning.h"

namespace vramwalk {
namespace {

constexpr size_t kLongestPart = 8 * kKiB;
constexpr size_t kWindowBytes = 256 * kKiB;

// Where a long line can be cut without cutting an escape in two.
size_t cut_in(std::string_view text) {
  constexpr size_t kSearch = 512;
  const std::string_view end = text.substr(kLongestPart - kSearch, kSearch);
  const size_t tag = end.rfind('<');
  const size_t at = tag != std::string_view::npos ? tag : end.rfind(' ');
  return at == std::string_view::npos ? kLongestPart : kLongestPart - kSearch + at;
}

// A long line is cut around the match, between characters.
std::string excerpt(std::string_view before, std::string_view after) {
  constexpr size_t kLongest = 240;
  const std::string line = std::string(before).append(after);
  size_t begin = std::min(subtract_or_zero(before.size(), kLongest / 4), subtract_or_zero(line.size(), kLongest));
  size_t end = std::min(line.size(), begin + kLongest);
  const auto starts_character = [&](size_t at) { return utf8::find_invalid(line.substr(at, 4)) != 0; };
  while (begin < before.size() && !starts_character(begin)) ++begin;
  while (end < line.size() && !starts_character(end)) ++end;
  return (begin > 0 ? "..." : "") + printable(trimmed(line.substr(begin, end - begin))) +
         (end < line.size() ? "..." : "");
}

}  // namespace

void LogWindow::feed(std::string_view bytes) {
  unfinished_ += decoder_.decode(bytes);
  std::string_view rest = unfinished_;
  for (;;) {
    const size_t end = rest.substr(0, kLongestPart).find('\n');
    const bool ends_line = end != std::string_view::npos;
    if (!ends_line && rest.size() < kLongestPart) break;
    const size_t length = ends_line ? end : cut_in(rest);
    add_part(rest.substr(0, length));
    mid_line_ = !ends_line;
    line_number_ += ends_line ? 1 : 0;
    rest.remove_prefix(length + (ends_line ? 1 : 0));
  }
  unfinished_.erase(0, unfinished_.size() - rest.size());
}

void LogWindow::finish() {
  if (!unfinished_.empty() || mid_line_) {
    add_part(unfinished_);
    ++line_number_;
  }
  const size_t end = normalized_.size();
  normalized_ += kEndOfText;
  scan_({scanned_, end});
}

void LogWindow::add_part(std::string_view part) {
  if (part.ends_with('\r')) part.remove_suffix(1);
  if (needs_cleaning(part)) {
    const std::string clean = clean_line(part);
    for (const std::string_view piece : split(clean, '\n'))
      add_piece(piece, !mid_line_ || piece.data() != clean.data());
  } else {
    add_piece(part, !mid_line_);
  }
  if (text_.size() >= kept_text_ + kWindowBytes) slide();
}

void LogWindow::add_piece(std::string_view text, bool starts_line) {
  Piece piece{line_number_, text_.size(), text.size(), starts_line ? prefix_length(text) : 0, normalized_.size()};
  piece.is_link_title = starts_line && titles_.holds(text, piece.prefix_size);
  normalized_.resize(piece.normalized_begin + text.size());
  char* out = normalized_.data() + piece.normalized_begin;
  for (const char letter : text.substr(piece.prefix_size)) {
    const char kept = normalized_letter(letter);
    *out = kept;
    out += kept != 0 ? 1 : 0;
  }
  normalized_.resize(static_cast<size_t>(out - normalized_.data()));
  if (normalized_.size() == piece.normalized_begin) return;
  text_ += text;
  pieces_.push_back(piece);
}

// Scans all but the end, where a match might be cut short, and keeps the pieces of that end.
void LogWindow::slide() {
  const size_t end = std::max<size_t>(scanned_, subtract_or_zero(normalized_.size(), kLongestMatch));
  scan_({scanned_, end});
  const Piece first = piece_at(end);
  pieces_.erase(pieces_.begin(), pieces_.begin() + (&piece_at(end) - pieces_.data()));
  for (Piece& piece : pieces_) {
    piece.text_begin -= first.text_begin;
    piece.normalized_begin -= first.normalized_begin;
  }
  text_.erase(0, first.text_begin);
  normalized_.erase(0, first.normalized_begin);
  passed_ += first.normalized_begin;
  scanned_ = end - first.normalized_begin;
  kept_text_ = text_.size();
}

// Places are mostly asked for in order, so the last answer or the piece after it is tried first.
const LogWindow::Piece& LogWindow::piece_at(size_t position) const {
  for (size_t index = last_asked_; index < last_asked_ + 2 && index + 1 < pieces_.size(); ++index) {
    if (pieces_[index].normalized_begin <= position && position < pieces_[index + 1].normalized_begin)
      return pieces_[last_asked_ = index];
  }
  last_asked_ =
      static_cast<size_t>(std::ranges::upper_bound(pieces_, position, {}, &Piece::normalized_begin) - pieces_.begin()) -
      1;
  return pieces_[last_asked_];
}

std::string LogWindow::excerpt_at(size_t position) const {
  const auto [before, after] = text_around(position);
  return excerpt(before, after);
}

std::string_view LogWindow::whole_line(size_t position) const {
  const Piece& piece = piece_at(position);
  return std::string_view(text_).substr(piece.text_begin, piece.text_size);
}

std::string_view LogWindow::word_at(size_t position) const {
  const std::string_view rest = text_around(position).second;
  const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return {rest.begin(), std::find_if_not(rest.begin() + (rest.starts_with('-') ? 1 : 0), rest.end(), is_in_word)};
}

size_t LogWindow::end_of_line(size_t position) const {
  const auto next = std::ranges::upper_bound(pieces_, position, {}, &Piece::normalized_begin);
  return next == pieces_.end() ? normalized_.size() : next->normalized_begin;
}

std::pair<std::string_view, std::string_view> LogWindow::text_around(size_t position) const {
  const Piece& piece = piece_at(position);
  const std::string_view text = std::string_view(text_).substr(piece.text_begin, piece.text_size);
  size_t at = piece.prefix_size;
  for (size_t before = position - piece.normalized_begin; at < text.size(); ++at) {
    if (normalized_letter(text[at]) != 0 && before-- == 0) break;
  }
  return {text.substr(0, at), text.substr(at)};
}

}  // namespace vramwalk
