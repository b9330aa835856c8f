#include "explain/facts.h"

#include <re2/re2.h>

#include "base/input_error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/device_info.h"
#include "model/gfx_targets.h"

namespace vramwalk {
namespace {

constexpr size_t kMostValues = 64;

std::optional<std::string> as_byte_count(std::string_view text) {
  if (text.ends_with("bytes")) text.remove_suffix(std::string_view("bytes").size());
  if (whole_number(text)) return std::string(text);
  try {
    return std::to_string(parse_bytes(text));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// "gfx900,gfx90a" and "sm_50sm_60", as normalizing leaves them.
std::vector<std::string> targets_in(std::string_view list) {
  static const RE2 target(R"((gfx(?:\d{1,2}(?:-\d)?-generic|1\d{3}|\d\d[0-9a-f])|(?:sm|compute)_(?:1\d\d|\d\d)[af]?))");
  std::vector<std::string> targets;
  re2::StringPiece rest(list.data(), list.size());
  for (std::string found; RE2::FindAndConsume(&rest, target, &found);) targets.push_back(found);
  return targets;
}

std::vector<std::string> spell(const std::string& name, std::string_view text) {
  if (name == "framework_target") return targets_in(text);
  std::optional<std::string> value(text);
  if (name == "pci" || name == "link" || name == "other_device") value = as_pci_address(text);
  if (name == "fault_address")
    value = fmt::format(
        "{:#x}", whole_number(std::string(text).erase(std::min(text.size(), text.find('_')), 1), 16).value_or(0));
  if (name.ends_with("_bytes")) value = as_byte_count(text);
  return value ? std::vector{*value} : std::vector<std::string>();
}

std::string fill_in(std::string text, const Captures& captures, bool in_capitals) {
  for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    std::string value(captured(captures, text.substr(at + 1, 1)).value_or(""));
    if (in_capitals) value = upper_case(value);
    text.replace(at, 2, value == "TI" ? "Ti" : value);
  }
  return std::string(trimmed(text));
}

u64 bytes_in(const Facts& facts, const std::string& name) {
  const auto values = values_of(facts, name);
  return values.empty() ? 0 : whole_number(values.front()).value_or(0);
}

}  // namespace

std::optional<std::string_view> captured(const Captures& captures, std::string_view name) {
  const auto found = std::ranges::find(captures, name, &Captures::value_type::first);
  return found == captures.end() ? std::nullopt : std::optional(found->second);
}

bool has_memory_to_spare(const Facts& facts) {
  return bytes_in(facts, "free_bytes") > (2 * bytes_in(facts, "requested_bytes")) + kGiB;
}

Facts facts_of(const Rule& rule, const Captures& captures) {
  Facts facts;
  for (const auto& [name, text] : captures) {
    if (name.size() > 1 && name != "code" && rule.kind != RuleKind::places_rank) facts[name] = spell(name, text);
  }
  for (const auto& [name, text] : rule.facts) facts[name] = spell(name, fill_in(text, captures, name == "card"));
  return facts;
}

std::optional<std::string> assigned_value(std::string_view before, std::string_view after,
                                          std::string_view normalized) {
  after.remove_prefix(1);
  if (before.ends_with(' ')) after = trimmed(after);
  // A web page curls quotation marks.
  std::string plain(after);
  for (const char* mark : {"“", "”", "‘", "’", "″"}) plain = replaced(plain, mark, "\"");
  after = plain;
  const bool quoted = after.starts_with('"') || after.starts_with('\'');
  after.remove_prefix(quoted ? 1 : 0);
  const std::string_view word = after.substr(0, after.find_first_of(quoted ? "\"'" : " \t\"'`;,)]&"));
  if (word.find_first_of("$<{%") != std::string_view::npos || word.size() > 24) return std::nullopt;
  // The line may have been wrapped within the value.
  const std::string_view version = normalized.substr(0, normalized.find_first_not_of("0123456789."));
  if (!target_named_by(word) && trimmed(after) == word && target_named_by(version)) return std::string(version);
  // A sentence may end in it.
  return std::string(word.ends_with('.') ? word.substr(0, word.size() - 1) : word);
}

bool add_facts(Facts& facts, const Facts& more) {
  bool has_room = more.empty();
  for (const auto& [name, values] : more) {
    for (const std::string& value : values) {
      std::vector<std::string>& known = facts[name];
      if (known.size() < kMostValues) add_once(known, value);
      has_room = has_room || known.size() < kMostValues;
    }
    has_room = has_room || values.empty();
  }
  return has_room;
}

}  // namespace vramwalk
