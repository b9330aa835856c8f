#include "triage/rules.h"

#include <stdexcept>

#include "base/text.h"
#include "base/toml.h"

namespace vramwalk {
namespace {

std::string text_of(const toml::table& table, std::string_view key) { return table[key].value_or(std::string()); }

std::string compile_pattern(const toml::table& rule, const toml::table& macros) {
  std::vector<std::string> choices;
  for (const toml::node& choice : *rule["match"].as_array()) choices.push_back(choice.value_or(std::string()));
  std::string pattern = joined(choices, "|");
  for (size_t at = pattern.find("{{"); at != std::string::npos; at = pattern.find("{{")) {
    const std::string name = pattern.substr(at + 2, pattern.find("}}", at) - at - 2);
    if (!macros.contains(name)) throw std::logic_error("rules.toml has no macro " + name);
    pattern.replace(at, name.size() + 4, "(?:" + text_of(macros, name) + ")");
  }
  std::erase(pattern, ' ');
  return pattern;
}

Rule read_rule(const toml::table& table, const toml::table& macros) {
  Rule rule{.pattern = compile_pattern(table, macros),
            .means = text_of(table, "means"),
            .causes = {},
            .facts = {},
            .suite = text_of(table, "suite"),
            .next_step = text_of(table, "next"),
            .only_if = text_of(table, "only_if"),
            .verdict = text_of(table, "verdict"),
            .reach = table["reach"].value_or(u64{0}),
            .of_gpu = table["of_gpu"].value_or(false),
            .fallback = table["fallback"].value_or(false),
            .supporting = table["supporting"].value_or(false)};
  if (const toml::table* causes = table["causes"].as_table()) {
    for (const auto& [cause, weight] : *causes) rule.causes.emplace(cause.str(), weight.value_or(0U));
  }
  if (const toml::table* facts = table["facts"].as_table()) {
    for (const auto& [name, value] : *facts) rule.facts.emplace(name.str(), value.value_or(std::string()));
  }
  return rule;
}

RuleBook read_rule_book() {
  const toml::table file = toml::parse(built_in_rule_files().front().text);
  RuleBook book;
  for (const toml::node& rule : *file["rule"].as_array())
    book.rules.push_back(read_rule(*rule.as_table(), *file["macros"].as_table()));
  for (const auto& [name, node] : *file["cause"].as_table()) {
    const toml::table& cause = *node.as_table();
    book.causes.emplace(name.str(), CauseText{text_of(cause, "title"), text_of(cause, "cannot_prove"),
                                              text_of(cause, "next"), text_of(cause, "suite")});
  }
  return book;
}

}  // namespace

const RuleBook& rule_book() {
  static const RuleBook book = read_rule_book();
  return book;
}

}  // namespace vramwalk
