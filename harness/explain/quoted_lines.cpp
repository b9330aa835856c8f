#include "explain/quoted_lines.h"

namespace vramwalk {

// One more than is shown, since the last may still turn out to be known.
bool QuotedLines::is_full(Certainty certainty) const {
  return unknown_.at(static_cast<size_t>(certainty)).size() > kMost;
}

bool QuotedLines::wants_unknown(Certainty certainty, u64 line) const {
  const std::vector<Evidence>& errors = unknown_.at(static_cast<size_t>(certainty));
  return line != known_line_ && !is_full(certainty) && (errors.empty() || errors.back().line != line);
}

void QuotedLines::add_unknown(Certainty certainty, Evidence error) {
  unknown_.at(static_cast<size_t>(certainty)).push_back(std::move(error));
}

void QuotedLines::mark_known(u64 line) {
  known_line_ = line;
  for (std::vector<Evidence>& errors : unknown_) {
    if (!errors.empty() && errors.back().line == line) errors.pop_back();
  }
}

void QuotedLines::dismiss(Evidence line) {
  const bool is_told =
      includes(dismissed_, line.meaning, &Evidence::meaning) || includes(dismissed_, line.line, &Evidence::line);
  if (wants_dismissed() && !is_told) dismissed_.push_back(std::move(line));
}

std::vector<Evidence> QuotedLines::unknown_errors(bool has_cause) const {
  std::vector<Evidence> shown;
  for (const std::vector<Evidence>& errors : unknown_) {
    for (const Evidence& error : errors) {
      if (shown.size() < kMost && !includes(shown, error.text, &Evidence::text)) shown.push_back(error);
    }
    if (has_cause) break;
  }
  std::ranges::sort(shown, {}, &Evidence::line);
  return shown;
}

std::vector<Evidence> QuotedLines::dismissed() const {
  std::vector<Evidence> lines = dismissed_;
  std::ranges::sort(lines, {}, &Evidence::line);
  return lines;
}

}  // namespace vramwalk
