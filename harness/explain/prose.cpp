#include "explain/prose.h"

#include <re2/re2.h>

#include <utility>

#include "base/text.h"

namespace vramwalk {
namespace {

bool has(std::string_view text, const RE2& pattern) { return RE2::PartialMatch({text.data(), text.size()}, pattern); }

// How many lines the list may have that this line starts. Zero for most lines.
size_t room_after(std::string_view line) {
  constexpr size_t kLongestHeading = 72;
  constexpr size_t kLongestList = 100;
  static const RE2 of_list(
      R"((?i)^[#*\s]*(?:related|linked|(?:related|similar|linked|suggested|recommended|trending|popular|new & unread))"
      R"( (?:questions?|threads?|topics?|issues?|posts?|discussions?|articles?|links?|content|pages?))"
      R"(|hot network questions|see also|more like this|people also (?:ask|viewed)|(?:possible|potential) duplicates?)"
      R"(|you (?:may|might) also (?:like|be interested in)|more posts you may like|this was referenced .*)[:*\s]*$)",
      RE2::Latin1);
  static const RE2 of_one(
      R"((?i)^\S+ mentioned this (?:issue|pull request|on \w+ \d)|already has (?:an answer|answers) here)",
      RE2::Latin1);
  if (line.size() > kLongestHeading) return 0;
  // This settles nearly every line of a log, and is far quicker than the patterns.
  const bool has_digit = std::ranges::any_of(line, [](char letter) { return letter >= '0' && letter <= '9'; });
  const bool may_be_heading =
      !line.empty() && !has_digit && includes(std::string_view("#*RLSTPNHMYrlstpnhmy"), line[0]);
  if (!may_be_heading && line.find("his ") == std::string_view::npos) return 0;
  if (has(line, of_list)) return kLongestList;
  return has(line, of_one) ? 1 : 0;
}

// Programs say "could not ..." all the time, so only small words may stand between a denial and the message, and the
// start of a word that the message ends, as VK_ before ERROR_DEVICE_LOST.
std::string right_before(const std::string& words) {
  return "(?i)(?:" + words +
         R"re()(?:[\s"'`(“‘]+(?:an?|the|any|just|simply|really|even|ever|been|being|ha(?:ve|s|d)|see(?:n|ing)?|saw)re"
         R"(|get(?:ting)?|got|find any|show(?:s|ing)?|signs? of|trace of|mention of|due to|because of|caused by|about|like)"
         R"(|usual|think|it(?:'s)?|this|that|there|is|was|you|i|or|nor|run(?:ning)?|gpu|card|cuda|hip|errors?:?|messages?|nvrm:|xids?)"
         R"(|\d{1,3},?))*[\s"'`(“‘]+[a-z_]{0,12}?$)";
}

bool is_denied(std::string_view lead, std::string_view rest) {
  // " : No" is a value in a table.
  static const RE2 denial(
      right_before(R"((?:^|[^:] |\S: |[(,])no|\b(?:not|never|nor|neither|without|rul(?:e|ed|es|ing) out)|n['’]t)"));
  static const RE2 idiom(right_before(R"(\b(?:or (?:not|without)|oh no))"));
  static const RE2 until_now(R"((?i)^[^.,;]*\b(?:until|before)\b)");
  if (has(lead, denial)) return !has(lead, idiom) && !has(rest, until_now);

  static const RE2 later_denial(
      R"((?i)^[^.,;]{0,80}\b(?:(?:is|was|are|were|been|be) ruled out|(?:is|was)(?: not|n['’]t) the (?:cause|problem|issue)))");
  static const RE2 other_subject(R"((?i)^[^.,;]*\b(?:and|but|though|although|because|so|while)\b)");
  return has(rest, later_denial) && !has(rest, other_subject);
}

bool is_counted_zero(std::string_view lead, std::string_view rest) {
  static const RE2 zero_before(
      R"((?i)(?:^|[^\w ]|\b(?:detected|found|shows?|has|with|reports?|are))\s*\b(?:0|zero) (?:volatile )?$)");
  static const RE2 plural(R"((?i)^[^.,;:]{0,32}error\(?s)");
  static const RE2 zero_after(R"((?i)^[^.,;:]{0,50}(?:errors|count)\s*[:=]\s*0(?:$|[^\w.:]))");
  return (has(lead, zero_before) && has(rest, plural)) || has(rest, zero_after);
}

bool is_supposed(std::string_view lead) {
  static const RE2 supposition(right_before(
      R"(\b(?:if|whether|unless|maybe|perhaps|(?:could|might|can) (?:it|this) be|(?:may|can|might) cause|avoid|prevent|when you)"
      R"(|(?:check(?:ed|ing)?|look(?:ed|ing)?|search(?:ed|ing)?) for|d(?:o|id) you)|^\W*(?:case|except))"));
  static const RE2 search_or_name(
      R"((?:\b(?:e?grep|findstr|Select-String)|journalctl.* -g) [^|]*["'][^"']*$|\bgrep(?: -\w+)* $|https?://\S*$|\btest_\w*$)");
  return has(lead, supposition) || has(lead, search_or_name);
}

}  // namespace

bool LinkLists::holds(std::string_view line, size_t prefix_size) {
  const std::string_view prefix = line.substr(0, prefix_size);
  const auto has_time = [&] { return prefix.find_first_of(".:") != std::string_view::npos; };
  line.remove_prefix(prefix_size);
  if (room_ > 0 && trimmed(line).empty()) {
    ++blank_lines_;
    is_double_spaced_ = is_double_spaced_ || titles_ == 0;
    return false;
  }
  if (const size_t room = room_after(line); room > 0) {
    *this = {};
    room_ = room;
    has_seen_list_ = true;
    is_stamped_ = has_time();
    return false;
  }
  if (room_ == 0) return false;
  // A list ends at a gap, at a heading, at a line that announces something, or at what only a program writes.
  static const RE2 score(R"(^\s*-?\d{1,4}(?:\s|$))", RE2::Latin1);
  static const RE2 other_text(
      R"(^(?:Traceback \(|```|\$ |#+ )|:\s*$|(?i)^\W*(?:logs?|(?:log )?output|errors?|description)\W*$)", RE2::Latin1);
  static const RE2 state(R"(^\s*(?:Open|Closed|Merged|Draft)\s*$)", RE2::Latin1);
  const bool follows_gap = std::exchange(blank_lines_, 0) > (is_double_spaced_ ? 1U : 0U) && titles_ > 0;
  if ((has_time() && !is_stamped_) || has(line, other_text) || (follows_gap && !has(line, score))) {
    room_ = 0;
    return false;
  }
  room_ -= has(line, state) ? 0U : 1U;
  ++titles_;
  return true;
}

std::optional<std::string_view> why_only_mentioned(std::string_view before, std::string_view after) {
  constexpr size_t kNear = 160;
  static const RE2 link_start(R"(\[[^\]]*$)");
  static const RE2 link_end(R"(^[^\[\]]*\]\((?:https?:)?/)");
  const std::string lead =
      before.size() > kNear ? "x" + std::string(before.substr(before.size() - kNear)) : std::string(before);
  const std::string_view rest = after.substr(0, 2 * kNear);
  if (is_denied(lead, rest) || is_counted_zero(lead, rest)) return "The text says that this did not happen";
  if (is_supposed(lead)) return "The text only speaks of this error, and does not report it";
  if (has(rest, link_end) && has(lead, link_start)) return kLinkTitle;
  return std::nullopt;
}

}  // namespace vramwalk
