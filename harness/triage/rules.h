// The rules of rules.toml, whose head describes them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/range.h"

namespace vramwalk {

struct Rule {
  std::string pattern;  // for squeezed text, with the macros expanded
  std::string means;
  std::map<std::string, u32> causes;
  std::map<std::string, std::string> facts;
  std::string suite;
  std::string next_step;
  std::string only_if;
  std::string verdict;
  u64 reach = 0;
  bool of_gpu = false;
  bool fallback = false;
  bool supporting = false;
};

struct CauseText {
  std::string title;
  std::string cannot_prove;
  std::string next_step;
  std::string suite;
};

struct RuleBook {
  std::vector<Rule> rules;
  std::map<std::string, CauseText> causes;
};

const RuleBook& rule_book();

struct RuleFile {
  std::string_view name;
  std::string_view text;
};

const std::vector<RuleFile>& built_in_rule_files();

}  // namespace vramwalk
