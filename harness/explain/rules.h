// The rules in the folder rules/, whose README.md describes them, and those of the table of driver messages.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver_messages/table.h"
#include "explain/error_codes.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace vramwalk {

// What a match of a rule is. One of an `event` counts for the rule's causes, if it has any.
VRAMWALK_ENUM(RuleKind, event, harmless, remark, unknown_error, error_code, places_rank)

// What to do next, in the words for each kind of user.
struct Advice {
  std::string usual;
  std::string on_windows;  // each of these is empty where the usual will do
  std::string for_games;
};

// A pattern for a line of a log, and what such a line means.
struct Rule {
  std::string pattern;  // for normalized text, with the macros expanded
  RuleKind kind = RuleKind::event;
  std::shared_ptr<const re2::RE2> line;
  std::shared_ptr<const re2::RE2> unless;
  std::string means;
  ByCause<u32> causes;
  std::map<std::string, std::string> facts;
  std::string suite;
  Advice next;
  std::string only_if;
  std::optional<Cause> undoes;
  ErrorCodes codes;
  u64 reach = 0;
  bool of_gpu = false;
  bool fallback = false;
  bool supporting = false;
  bool covers = false;
  bool follows = false;
  bool survivable = false;
  bool lacks_code = false;

  [[nodiscard]] u32 greatest_weight() const;
};

// What a report says of one cause, and the suite that tests for it.
struct CauseText {
  std::string cannot_prove;
  Advice next;
  std::string suite;
};

// All the rules, compiled.
struct RuleBook {
  std::vector<Rule> rules;
  ByCause<CauseText> causes;
  std::shared_ptr<const re2::RE2> progress;  // for normalized text that shows a program at work
};

const RuleBook& rule_book();

const std::vector<RuleFile>& built_in_rule_files();

}  // namespace vramwalk
