#include "report/redaction.h"

#include <re2/re2.h>

#include <set>

#include "base/log_prefix.h"
#include "base/text.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

// Empties the private fields, and returns a pattern that finds what they held, as a word of any other text.
std::string take_secrets(Result& result) {
  // In falling order, so that a full name is tried before its first part.
  std::set<std::string, std::greater<>> secrets;
  for_each_value(result, [&]<class Value>(Value& value) {
    if constexpr (std::is_same_v<Value, PrivateText>) {
      secrets.insert({value, value.substr(0, value.find('.'))});
      value.clear();
    }
  });
  // These are in every report, so they tell nothing.
  for (const char* word : {"", "cuda", "hip", "vulkan", "host", "vramwalk"}) secrets.erase(word);
  const std::vector<std::string> choices = transformed(secrets, RE2::QuoteMeta);
  return choices.empty() ? "" : "(^|[^[:alnum:]])(?i:" + joined(choices, "|") + ")([^[:alnum:]]|$)";
}

void scrub(std::string& text, const RE2& secrets) {
  static const RE2 identifier(
      R"((?i)(?:gpu-|mig-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|gpu-[0-9a-f]{16}|serial(?: number)?\W+\w+)");
  // A user's name may have blanks. It reaches to the next separator, or else over the capitalised words that follow.
  static const RE2 home(
      R"(((?i)[/\\](?:home|users)[/\\]+)(?:[^/\\\n"]*[^/\\\s"]([/\\])|[^/\\\s"]+(?: \p{Lu}[^/\\\s"]*)*))");
  RE2::GlobalReplace(&text, identifier, "[redacted]");
  RE2::GlobalReplace(&text, home, R"(\1user\2)");
  // On Windows, names with blanks and small letters are common, so all up to a mark goes.
  static const RE2 windows_home(R"(((?i)\\users\\+user) [^/\\\n"',;:]*)");
  RE2::GlobalReplace(&text, windows_home, R"(\1)");
  if (secrets.pattern().empty()) return;
  if (!secrets.ok()) text = "[redacted]";
  // Twice, since a match uses up the blank with which the next one begins.
  for (int pass = 0; pass < 2; ++pass) RE2::GlobalReplace(&text, secrets, R"(\1[redacted]\2)");
}

// A log names its hosts in the prefixes of its lines: syslog's, NCCL's "host:pid:tid [gpu] " and pdsh's "host: ".
void remove_prefix(std::string& line) {
  static const RE2 host(R"([\w.-]+:\d+:\d+ \[\d+\] |^[\w.-]*\d[\w.-]*: +(\[))", RE2::Latin1);
  RE2::GlobalReplace(&line, host, R"(\1)");
  line.erase(0, prefix_length(line));
}

}  // namespace

Result redacted(Result result) {
  const RE2 secrets(take_secrets(result), RE2::Quiet);
  for_each_value(result, [&]<class Value>(Value& value) {
    if constexpr (std::is_same_v<Value, Evidence>) remove_prefix(value.text);
    if constexpr (std::is_same_v<Value, std::string>) scrub(value, secrets);
  });
  // A host may be named like one of their own words.
  for (TrialResult& trial : result.trials) trial.summary = summarize(trial);
  result.summary = summarize(result);
  return result;
}

}  // namespace vramwalk
