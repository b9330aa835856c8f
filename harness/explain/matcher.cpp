#include "explain/matcher.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <stdexcept>
#include <utility>

#include "base/text.h"

namespace vramwalk {
namespace {

RE2::Options matcher_options(bool longest) {
  RE2::Options options(RE2::Latin1);
  options.set_max_mem(64 * kMiB);
  options.set_longest_match(longest);
  return options;
}

re2::StringPiece as_piece(std::string_view text) { return {text.data(), text.size()}; }

// Not every RE2 lets two groups have one name.
std::string without_names(std::string pattern, std::string_view opening, std::vector<std::string>& names) {
  constexpr std::string_view kNamed = "(?P<";
  for (size_t at = pattern.find(kNamed); at != std::string::npos; at = pattern.find(kNamed)) {
    const size_t end = pattern.find('>', at);
    names.push_back(pattern.substr(at + kNamed.size(), end - at - kNamed.size()));
    pattern.replace(at, end + 1 - at, opening);
  }
  return pattern;
}

}  // namespace

struct Matcher::Compiled {
  std::unique_ptr<RE2> any;
  RE2::Set which{matcher_options(false), RE2::ANCHOR_START};
  std::vector<std::string> patterns;
  std::vector<std::vector<std::string>> names;
  std::map<size_t, RE2> each;  // only those that have matched, to start sooner
  std::map<size_t, std::string> sought;

  std::vector<re2::StringPiece> groups_of(size_t rule, std::string_view match) {
    const RE2& alone = each.try_emplace(rule, patterns[rule], matcher_options(false)).first->second;
    if (std::cmp_not_equal(alone.NumberOfCapturingGroups(), names[rule].size()))
      throw std::logic_error("a rule has a group without a name: " + alone.pattern());
    std::vector<re2::StringPiece> groups(names[rule].size() + 1);
    alone.Match(as_piece(match), 0, match.size(), RE2::ANCHOR_START, groups.data(), static_cast<int>(groups.size()));
    return groups;
  }
};

Matcher::Matcher() : compiled_(std::make_unique<Compiled>()) {
  for (const Rule& rule : rule_book().rules) {
    const std::string pattern = without_names(rule.pattern, "(", compiled_->names.emplace_back());
    if (compiled_->which.Add(pattern, nullptr) < 0) throw std::logic_error("a rule is not valid: " + rule.pattern);
    compiled_->sought[compiled_->patterns.size()] = pattern;
    compiled_->patterns.push_back(pattern);
  }
  if (!compiled_->which.Compile()) throw std::logic_error("the rules do not compile");
  compile_search();
}

void Matcher::retire(size_t rule) {
  if (compiled_->sought.erase(rule) > 0) compile_search();
}

void Matcher::compile_search() {
  const auto patterns = transformed(compiled_->sought, [](const auto& rule) { return rule.second; });
  RE2::Options options = matcher_options(true);
  options.set_never_capture(true);
  compiled_->any = std::make_unique<RE2>(joined(patterns, "|"), options);
  if (!compiled_->any->ok()) throw std::logic_error("the rules do not compile");
}

Matcher::~Matcher() = default;

std::optional<std::string_view> Matcher::find(std::string_view text, size_t from) const {
  re2::StringPiece match;
  if (!compiled_->any->Match(as_piece(text), from, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return std::string_view(match.data(), match.size());
}

std::vector<size_t> Matcher::rules_at(std::string_view match) const {
  std::vector<int> rules;
  compiled_->which.Match(as_piece(match), &rules);
  std::ranges::sort(rules);
  return {rules.begin(), rules.end()};
}

Captures Matcher::captures(size_t rule, std::string_view match) const {
  const std::vector<std::string>& names = compiled_->names[rule];
  if (names.empty()) return {};
  const std::vector<re2::StringPiece> groups = compiled_->groups_of(rule, match);
  Captures captured;
  for (size_t i = 0; i < names.size(); ++i) {
    if (groups[i + 1].data() != nullptr)
      captured.emplace_back(names[i], std::string_view(groups[i + 1].data(), groups[i + 1].size()));
  }
  return captured;
}

size_t Matcher::length_of(size_t rule, std::string_view match) const {
  return compiled_->groups_of(rule, match).front().size();
}

}  // namespace vramwalk
