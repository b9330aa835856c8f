#pragma once

#include <set>
#include <unordered_map>

#include "model/events/telemetry.h"
#include "triage/log_window.h"
#include "triage/matcher.h"
#include "triage/ranking.h"

namespace vramwalk {

// Reads a log of any length in bounded memory.
class Explainer {
 public:
  Explainer() : window_(new_window()) {}

  // The first piece must hold the first few bytes.
  void feed(std::string_view bytes) { window_.feed(bytes); }
  Explanation finish();
  // Forgets all that came before, but for the compiled rules.
  Explanation explain_alone(std::string_view text);
  // What the text says of a card under test: "fail", "degraded", or "note" where no rule with a verdict matched.
  [[nodiscard]] std::string verdict() const;
  [[nodiscard]] bool found_anything() const { return !readings_.empty(); }
  [[nodiscard]] bool saw_text() const { return window_.has_text(); }

 private:
  // What a matched text comes to. It is the same wherever that text stands, so a flood of one message is cheap.
  struct Reading {
    std::vector<size_t> rules;  // that have causes
    std::string gpu;
    u64 reach = 0;
  };

  LogWindow new_window() {
    return LogWindow([this](Range starts) { scan(starts); });
  }
  void scan(Range starts);
  Reading read(std::string_view match, size_t position);
  void note(size_t rule, const std::string& gpu, size_t position);

  Matcher matcher_;
  LogWindow window_;
  std::unordered_map<std::string, Reading> readings_;
  std::string key_;
  std::vector<std::map<std::string, Sighting>> sightings_{rule_book().rules.size()};  // by rule, then by GPU
  Facts facts_;
  std::string named_gpu_;
  u64 named_until_ = 0;
};

// Reads what a driver logs about one card during a trial, by the rules of `explain`.
class DriverLogReader {
 public:
  // Nothing for a line that no rule knows, or whose kind was told before.
  std::optional<DriverReported> read(const std::string& line);

 private:
  std::optional<Explainer> explainer_;  // compiling the rules is slow, and most trials never need them
  std::set<std::string> told_;
};

}  // namespace vramwalk
