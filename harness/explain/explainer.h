#pragma once

#include <unordered_map>

#include "explain/log_window.h"
#include "explain/matcher.h"
#include "explain/origins.h"
#include "explain/quoted_lines.h"
#include "explain/rule_match.h"

namespace vramwalk {

// Reads a log of any length in bounded memory.
class Explainer {
 public:
  Explainer() : window_(new_window()) {}

  // The first piece must hold the first few bytes.
  void feed(std::string_view bytes) { window_.feed(bytes); }
  // The advice is for `platform` unless the log shows its own.
  Explanation finish(Platform platform = Platform::linux_);
  // Forgets all that came before, but for the compiled rules.
  Explanation explain_alone(std::string_view text);
  [[nodiscard]] bool saw_text() const { return window_.has_text(); }

 private:
  // One rule's match. Its places count from the start of the matched text.
  struct Hit {
    size_t rule = 0;
    size_t end = 0;
    size_t code_begin = 0;  // of an error's code
    bool is_number = false;
    std::optional<ErrorCodes::Meaning> meaning{};  // of a code that is a name
  };

  // What a matched text comes to. It is the same wherever that text stands, so a flood of one message is cheap.
  struct Reading {
    std::vector<size_t> rules;
    std::vector<Hit> hits;
    std::vector<size_t> exhausted_rules;  // that have no more facts to give
    std::string gpu;
    u64 reach = 0;
  };

  // What has been learnt of the log so far.
  struct Gathered {
    std::unordered_map<std::string, Reading> readings;
    std::vector<std::map<std::string, RuleMatch>> matches{rule_book().rules.size()};  // by rule, then by GPU
    std::vector<u64> match_counts = std::vector<u64>(rule_book().rules.size());       // by rule, until it is routine
    bool has_cause = false;                                                           // for certain
    Facts facts;
    Ranks ranks;
    QuotedLines quoted_lines;
    std::string named_gpu;
    u64 named_until = 0;
    u64 covered_until = 0;
    std::map<size_t, std::pair<u64, bool>> suited_lines;  // by rule: where its last line ends, and whether it suited
  };

  LogWindow new_window() {
    return LogWindow([this](Range starts) { scan(starts); });
  }
  // These take a position in the window.
  void scan(Range starts);
  bool suits_line(size_t index, size_t position);
  bool is_only_mentioned(std::string_view match, const std::vector<size_t>& rules, size_t position);
  const Reading& reading_of(std::string_view match, const std::vector<size_t>& rules, size_t position);
  void read_rule(size_t index, std::string_view match, size_t position, Reading& reading);
  void apply(const Hit& hit, const std::string& gpu, size_t position);
  void apply_code(const Hit& hit, const std::string& gpu, size_t position);
  void note(size_t rule, const std::string& gpu, size_t position);
  void mark_survived(Cause cause);
  void note_survivals();

  Matcher matcher_;
  LogWindow window_;
  Gathered log_;
  std::string key_;
  std::map<size_t, u64> idle_matches_;  // by rule
};

}  // namespace vramwalk
