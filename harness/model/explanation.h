// What a log says, and what a run made of it.
#pragma once

#include <map>

#include "base/enum.h"
#include "base/fields.h"
#include "base/text.h"
#include "model/cause.h"
#include "model/platform.h"

namespace vramwalk {

// A line of the log that speaks for a cause.
struct Evidence {
  u64 line = 0;
  std::string text;
  std::string meaning;
};
VRAMWALK_FIELDS(Evidence, line, text, meaning)

// A likely cause, with the lines that speak for it.
struct RankedCause {
  Cause cause = Cause::program;
  std::string gpu;  // as the log names it; empty where it does not
  u32 weight = 0;   // of the strongest evidence, from 1 to 100
  u64 line_count = 0;
  std::vector<u64> lines;          // the first few
  std::vector<Evidence> evidence;  // one line for each kind of message, strongest first
  std::string cannot_prove;
  std::string next_step;
  std::string suite;  // that tests it; empty where the control is all there is to run
};
VRAMWALK_FIELDS(RankedCause, cause, gpu, weight, line_count, lines, evidence, cannot_prove, next_step, suite)

// Values by name, in the order of the log.
using Facts = std::map<std::string, std::vector<std::string>>;

inline std::vector<std::string> values_of(const Facts& facts, const std::string& name) {
  const auto values = facts.find(name);
  return values == facts.end() ? std::vector<std::string>() : values->second;
}

// Where in a job a line comes from. Each part is empty where the log does not say.
struct Origin {
  PrivateText host{};
  std::optional<u64> rank{};
  std::string gpu{};  // its number on that host, or ROCm's node
  std::string pci{};

  bool operator==(const Origin&) const = default;
};
VRAMWALK_FIELDS(Origin, host, rank, gpu, pci)

// The result of `explain`.
struct Explanation {
  u64 lines_read = 0;
  std::vector<RankedCause> causes;  // likeliest first
  Facts facts;
  std::optional<Origin> first_failure{};   // where the log has several GPUs, or names a host or a rank
  std::vector<Evidence> unknown_errors{};  // that no rule knows
  std::vector<Evidence> dismissed{};       // these look like trouble, and are none
  std::vector<std::string> notes{};
  bool is_of_game = false;  // or of another program that only draws

  [[nodiscard]] bool leads_with(Cause cause) const { return !causes.empty() && causes.front().cause == cause; }
};
VRAMWALK_FIELDS(Explanation, lines_read, causes, facts, first_failure, unknown_errors, dismissed, notes, is_of_game)

// Whether the tests of `repro` met the trouble of the log again.
VRAMWALK_ENUM(Reproduction, reproduced, not_reproduced, inconclusive)

// What `repro` makes of the log and its tests together.
struct Conclusion {
  Reproduction outcome = Reproduction::inconclusive;
  std::optional<Cause> cause{};  // that the run points to
  std::string sentence{};
  std::vector<Cause> ruled_out{};
  std::string next_step{};
  std::vector<std::string> differences{};  // between this machine and the log's
};
VRAMWALK_FIELDS(Conclusion, outcome, cause, sentence, ruled_out, next_step, differences)

// " (GPU 0)", where the log names one.
inline std::string on_gpu(const RankedCause& cause) { return cause.gpu.empty() ? "" : " (GPU " + cause.gpu + ")"; }
// "The first failure was on host node7, rank 9, GPU 1 (0000:3b:00.0)".
inline std::string describe_first_failure(const Origin& origin) {
  std::vector<std::string> parts;
  if (!origin.host.empty()) parts.push_back("host " + origin.host);
  if (origin.rank) parts.push_back(fmt::format("rank {}", *origin.rank));
  if (!origin.gpu.empty()) parts.push_back("GPU " + origin.gpu + (origin.pci.empty() ? "" : " (" + origin.pci + ")"));
  if (origin.gpu.empty() && !origin.pci.empty()) parts.push_back("GPU " + origin.pci);
  return "The first failure was on " + (parts.empty() ? "a host that is not named" : joined(parts));
}
// The system that a log comes from, which is often not the one that reads it.
inline Platform platform_of(const Facts& facts, Platform otherwise) {
  for (const Platform platform : {Platform::windows, Platform::linux_}) {
    if (includes(values_of(facts, "os"), title_of(platform))) return platform;
  }
  return otherwise;
}
// One sentence on the likeliest cause.
inline std::string describe_likeliest(const Explanation& explanation) {
  if (explanation.causes.empty())
    return fmt::format("No GPU trouble was recognised in {}{}", counted(explanation.lines_read, "line"),
                       explanation.unknown_errors.empty() ? "" : ", but the log has an error that no rule knows");
  return fmt::format("The likeliest cause is {}{}", title_of(explanation.causes.front().cause),
                     on_gpu(explanation.causes.front()));
}

}  // namespace vramwalk
