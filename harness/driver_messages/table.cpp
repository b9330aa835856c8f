#include "driver_messages/table.h"

#include <stdexcept>

#include "base/text.h"

namespace vramwalk {
namespace {

template <class Convert>
auto list_of(const toml::table& table, std::string_view key, Convert convert) {
  static const toml::array none;
  const toml::array* const list = table[key].as_array();
  return transformed(list == nullptr ? none : *list, convert);
}

}  // namespace

RuleTables::RuleTables(const std::vector<RuleFile>& files)
    : files_(transformed(files, [](const RuleFile& file) -> toml::table { return toml::parse(file.text); })) {
  for (const toml::table& file : files_) {
    if (const toml::table* macros = file["macros"].as_table()) {
      for (const auto& [name, text] : *macros) macros_.emplace(name.str(), text.value_or(std::string()));
    }
  }
}

std::vector<const toml::table*> RuleTables::rules() const {
  std::vector<const toml::table*> rules;
  for (const toml::table& file : files_) extend(rules, tables_of(file, "rule"));
  return rules;
}

std::string RuleTables::expand(const std::vector<std::string>& choices) const {
  std::string pattern = joined(choices, "|");
  for (size_t at = pattern.find("{{"); at != std::string::npos; at = pattern.find("{{")) {
    const std::string name = pattern.substr(at + 2, pattern.find("}}", at) - at - 2);
    if (!macros_.contains(name)) throw std::logic_error("the rules have no macro " + name);
    pattern.replace(at, name.size() + 4, "(?:" + macros_.at(name) + ")");
  }
  std::erase(pattern, ' ');
  return pattern;
}

std::string RuleTables::pattern_of(const toml::table& rule) const {
  std::vector<std::string> choices = texts_of(rule, "match");
  if (const auto xids = transformed(xids_of(rule), [](u32 xid) { return std::to_string(xid); }); !xids.empty())
    choices.insert(choices.begin(), "{{xid}}(?:" + joined(xids, "|") + ")\\D");
  return expand(choices);
}

std::string text_of(const toml::table& table, std::string_view key) { return table[key].value_or(std::string()); }

std::vector<std::string> texts_of(const toml::table& table, std::string_view key) {
  return list_of(table, key, [](const toml::node& node) { return node.value_or(std::string()); });
}

std::vector<const toml::table*> tables_of(const toml::table& table, std::string_view key) {
  return list_of(table, key, [](const toml::node& node) { return node.as_table(); });
}

std::vector<u32> xids_of(const toml::table& rule) {
  return list_of(rule, "xids", [](const toml::node& node) { return node.value_or(0U); });
}

ByCause<u32> weights_of(const toml::table& rule) {
  ByCause<u32> weights;
  if (const toml::table* causes = rule["causes"].as_table()) {
    for (const auto& [name, weight] : *causes) weights.emplace(cause_named(name), weight.value_or(0U));
  }
  return weights;
}

Cause cause_named(std::string_view name) {
  if (const auto cause = enum_named<Cause>(name)) return *cause;
  throw std::logic_error(fmt::format("the rules name the unknown cause '{}'", name));
}

}  // namespace vramwalk
