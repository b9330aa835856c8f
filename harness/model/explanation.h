// What a log says, and what a run made of it.
#pragma once

#include <map>

#include "base/enum.h"
#include "base/text.h"

namespace vramwalk {

struct Evidence {
  u64 line = 0;
  std::string text;
  std::string meaning;
};
VRAMWALK_FIELDS(Evidence, line, text, meaning)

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
VRAMWALK_FIELDS(Cause, cause, gpu, weight, title, line_count, lines, evidence, cannot_prove, next_step, suite)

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
VRAMWALK_FIELDS(Explanation, lines_read, causes, facts)

VRAMWALK_ENUM(Reproduction, reproduced, not_reproduced, inconclusive)

struct Conclusion {
  Reproduction outcome = Reproduction::inconclusive;
  std::string cause{};  // that the run points to, if any
  std::string sentence{};
  std::vector<std::string> ruled_out{};
  std::string next_step{};
  std::vector<std::string> differences{};  // between this machine and the log's
};
VRAMWALK_FIELDS(Conclusion, outcome, cause, sentence, ruled_out, next_step, differences)

// " (GPU 0)", where the log names one.
inline std::string on_gpu(const Cause& cause) { return cause.gpu.empty() ? "" : " (GPU " + cause.gpu + ")"; }
// One sentence on the likeliest cause.
inline std::string describe_likeliest(const Explanation& explanation) {
  if (explanation.causes.empty())
    return fmt::format("No GPU trouble was recognised in {}", counted(explanation.lines_read, "line"));
  return fmt::format("The likeliest cause is {}{}", explanation.causes.front().title,
                     on_gpu(explanation.causes.front()));
}

}  // namespace vramwalk
