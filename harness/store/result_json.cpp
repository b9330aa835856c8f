#include "store/result_json.h"

#include "store/benchmark_file.h"
#include "store/json_limits.h"
#include "store/result_fields.h"
#include "store/upgrade.h"

namespace vramwalk {
namespace {

using result_fields::Fields;

// The list of fields takes what it may change.
template <class Value>
Json json_of(Value value) {
  return Fields::write(value);
}

Result result_of(const nlohmann::json& document) {
  Result result;
  Fields::read(document, result);
  return result;
}

// Commands exit by the run's verdict, so no worse one may hide below it.
void check_verdicts(const Result& result) {
  for (const TrialResult& trial : result.trials) {
    const auto is_hidden = [&](const Finding& finding) { return is_worse(finding.verdict, trial.verdict); };
    if ((trial.counts && is_worse(trial.verdict, result.verdict)) || std::ranges::any_of(trial.findings, is_hidden))
      throw InputError(fmt::format("its verdict is better than what it records of {}", trial.info.id()));
  }
}

Result read_result(nlohmann::json document, const JournalJudge& judge_journal) {
  if (document.contains("error"))
    throw InputError("that run did not start: " + document.at("error").get<std::string>());
  if (document.contains("format") && document.at("format").is_number() && document.at("format") > kFormat)
    throw InputError("its format needs a newer vramwalk");
  if (!document.contains("suite") || !document.contains("devices")) throw NotAResult("it is not a result of vramwalk");
  Result result = result_of(upgraded_result(std::move(document), [&]() -> nlohmann::json {
    return json_of(judge_journal ? judge_journal() : std::nullopt);
  }));
  for (const TrialResult& trial : result.trials) {
    if (!trial.telemetry.clocks.has_named_steps()) throw InputError("its memory_clocks name a clock that has no step");
  }
  // An older format may have no verdicts for its findings, and then has today's.
  if (result.run.format == kFormat) check_verdicts(result);
  return result;
}

Result parse_json(std::string_view text, const std::string& what, const std::function<Result(nlohmann::json)>& read) {
  if (const auto limit = broken_json_limit(text)) throw InputError(*limit);
  try {
    return read(nlohmann::json::parse(text));
  } catch (const nlohmann::json::parse_error& error) {
    throw InputError(fmt::format("it is not valid JSON at byte {}", error.byte));
  } catch (const nlohmann::json::exception&) {
    throw InputError("it is not " + what);
  } catch (const std::out_of_range&) {
    throw InputError("it is not " + what);
  }
}

}  // namespace

std::string result_json(const Result& result) { return json_text(json_of(result)); }

Result as_stored(const Result& result) { return result_of(json_of(result)); }

Result parse_result(std::string_view text, const JournalJudge& judge_journal) {
  return parse_json(text, "a result of vramwalk",
                    [&](nlohmann::json document) { return read_result(std::move(document), judge_journal); });
}

std::optional<std::string> host_of_result(std::string_view text) {
  // The devices come last, and are nearly all of it.
  const std::string head = std::string(text.substr(0, text.find(R"("devices":)"))) + R"("devices": []})";
  if (broken_json_limit(head)) return std::nullopt;
  const auto document = nlohmann::json::parse(head, nullptr, false);
  const auto host = document.find("host");
  return host != document.end() && host->is_string() ? std::optional(host->get<std::string>()) : std::nullopt;
}

Result parse_result_or_benchmarks(std::string_view text) {
  return parse_json(text, "a file of vramwalk-bench or a result", [](nlohmann::json document) {
    const bool is_of_benchmarks = document.contains("benchmarks") && document.contains("context");
    return is_of_benchmarks ? read_benchmarks(document) : read_result(std::move(document), {});
  });
}

}  // namespace vramwalk
