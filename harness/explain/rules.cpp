#include "explain/rules.h"

#include <re2/re2.h>

#include <stdexcept>

#include "base/text.h"

namespace vramwalk {
namespace {

std::shared_ptr<const RE2> compile(const std::string& pattern) {
  if (pattern.empty()) return nullptr;
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Latin1);
  if (!compiled->ok()) throw std::logic_error("a rule is not valid: " + pattern);
  return compiled;
}

Advice read_advice(const toml::table& table) {
  return {text_of(table, "next"), text_of(table, "next_on_windows"), text_of(table, "next_for_games")};
}

Rule read_rule(const toml::table& table, const RuleTables& tables) {
  const auto kind = enum_named<RuleKind>(table["kind"].value_or("event"));
  if (!kind) throw std::logic_error("no rule can be of the kind " + text_of(table, "kind"));
  const auto is_set = [&](std::string_view key) { return table[key].value_or(false); };
  Rule rule{.pattern = tables.pattern_of(table),
            .kind = *kind,
            .line = compile(text_of(table, "line")),
            .unless = compile(text_of(table, "unless")),
            .means = text_of(table, "means"),
            .causes = weights_of(table),
            .facts = {},
            .suite = text_of(table, "suite"),
            .next = read_advice(table),
            .only_if = text_of(table, "only_if"),
            .undoes = enum_named<Cause>(text_of(table, "undoes")),
            .codes = {},
            .reach = table["reach"].value_or(u64{0}),
            .of_gpu = is_set("of_gpu"),
            .fallback = is_set("fallback"),
            .supporting = is_set("supporting"),
            .covers = is_set("covers") || *kind == RuleKind::harmless,
            .follows = is_set("follows"),
            .survivable = is_set("survivable"),
            .lacks_code = is_set("lacks_code")};
  if (const toml::table* facts = table["facts"].as_table()) {
    for (const auto& [name, value] : *facts) rule.facts.emplace(name.str(), value.value_or(std::string()));
  }
  return rule;
}

// A row's `texts` need no API beside them, so they also join the patterns of its rule.
void read_codes(const toml::table& table, const std::map<std::string, size_t>& ids, size_t own, RuleBook& book) {
  ErrorCodes& codes = book.rules[own].codes;
  if (table.contains("like")) codes = book.rules[ids.at(text_of(table, "like"))].codes;
  for (const toml::table* row : tables_of(table, "codes")) {
    const ErrorCodes::Meaning rule =
        row->contains("rule") ? ErrorCodes::Meaning(ids.at(text_of(*row, "rule"))) : std::nullopt;
    if (const auto first = (*row)["number"].value<std::int64_t>()) {
      const std::int64_t last = (*row)["through"].value_or(*first);
      for (std::int64_t number = std::min(*first, last); number <= std::max(*first, last); ++number)
        codes.add_number(number, rule);
    }
    for (const std::string& name : texts_of(*row, "names")) codes.add_name(name, rule);
    for (const std::string& text : texts_of(*row, "texts")) {
      codes.add_name(text, rule);
      if (!rule) continue;
      std::string& pattern = book.rules[*rule].pattern;
      pattern += (pattern.empty() ? "" : "|") + RE2::QuoteMeta(replaced(lower_case(text), " ", ""));
    }
  }
}

RuleBook read_rule_book() {
  std::vector<RuleFile> files = driver_message_files();
  extend(files, built_in_rule_files());
  const RuleTables parsed(files);
  const toml::table& common =
      *std::ranges::find_if(parsed.files(), [](const toml::table& file) { return file.contains("cause"); });
  RuleBook book{{}, {}, compile(parsed.expand(texts_of(common, "progress")))};
  for (const auto& [name, node] : *common["cause"].as_table()) {
    const toml::table& cause = *node.as_table();
    book.causes.emplace(cause_named(name),
                        CauseText{text_of(cause, "cannot_prove"), read_advice(cause), text_of(cause, "suite")});
  }
  const std::vector<const toml::table*> tables = parsed.rules();
  std::map<std::string, size_t> ids;
  for (const toml::table* table : tables) {
    if (table->contains("id")) ids.emplace(text_of(*table, "id"), book.rules.size());
    book.rules.push_back(read_rule(*table, parsed));
  }
  for (size_t index = 0; index < tables.size(); ++index) read_codes(*tables[index], ids, index, book);
  // A rule that only a code leads to matches nothing itself: normalized text has no blank.
  for (Rule& rule : book.rules) {
    if (rule.pattern.empty()) rule.pattern = " ";
  }
  return book;
}

}  // namespace

u32 Rule::greatest_weight() const {
  u32 greatest = 0;
  for (const auto& [cause, weight] : causes) greatest = std::max(greatest, weight);
  return greatest;
}

const RuleBook& rule_book() {
  static const RuleBook book = read_rule_book();
  return book;
}

}  // namespace vramwalk
