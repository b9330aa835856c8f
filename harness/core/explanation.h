// What a log says, and what a run made of it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/range.h"

namespace vramwalk {

struct Evidence {
  u64 line = 0;
  std::string text;
  std::string meaning;
};

struct Cause {
  std::string cause;  // one of a fixed list
  std::string gpu;    // as the log names it; empty where it does not
  u32 weight = 0;     // of the strongest evidence, from 1 to 100
  std::string title;
  u64 line_count = 0;
  std::vector<u64> lines;          // the first few
  std::vector<Evidence> evidence;  // one line for each kind of message, strongest first
  std::string cannot_prove;
  std::string next_step;
  std::string suite;  // that tests it; empty where the control is all there is to run
};

// Values by name, in the order of the log.
using Facts = std::map<std::string, std::vector<std::string>>;

inline std::vector<std::string> values_of(const Facts& facts, const std::string& name) {
  const auto values = facts.find(name);
  return values == facts.end() ? std::vector<std::string>() : values->second;
}

struct Explanation {
  u64 lines_read = 0;
  std::vector<Cause> causes;  // likeliest first
  Facts facts;
};

enum class Reproduction : std::uint8_t { reproduced, not_reproduced, inconclusive };

struct Conclusion {
  Reproduction outcome = Reproduction::inconclusive;
  std::string cause{};  // that the run points to, if any
  std::string sentence{};
  std::vector<std::string> ruled_out{};
  std::string next_step{};
  std::vector<std::string> differences{};  // between this machine and the log's
};

}  // namespace vramwalk
