#include "report/json.h"

#include "analysis/summary.h"
#include "core/text.h"
#include "report/triage_text.h"
#include "report/trial_json.h"

namespace vramwalk {
namespace {

using namespace json;

Json missing_json(const MissingBackend& missing) {
  return {
      {"backend", missing.backend}, {"cause", missing.cause}, {"reason", missing.reason}, {"remedy", missing.remedy}};
}

Json safe_overrides_json(const SafeOverrides& safe) {
  return {{"id", safe.card},
          {"true_target", safe.chip},
          {"values", safe.values},
          {"recommended", or_null(safe.recommended)},
          {"advice", safe.advice}};
}

Json gap_json(const Gap& gap) { return {{"kind", gap.kind}, {"text", gap.text}}; }

Json opinion_json(const SecondOpinion& opinion) {
  return {{"id", opinion.first},
          {"through", opinion.second},
          {"points_to", opinion.points_to},
          {"sentence", opinion.sentence}};
}

Json cause_json(const Cause& cause) {
  const auto evidence_json = [](const Evidence& evidence) {
    return Json{{"line", evidence.line}, {"text", evidence.text}, {"meaning", evidence.meaning}};
  };
  return {{"cause", cause.cause},
          {"gpu", or_null(cause.gpu)},
          {"lines", cause.lines},
          {"line_count", cause.line_count},
          {"evidence", array_of(cause.evidence, evidence_json)},
          {"cannot_prove", cause.cannot_prove},
          {"next_step", cause.next_step}};
}

Json log_json(const Explanation& explanation) {
  Json facts = Json::object();
  for (const auto& [name, values] : explanation.facts) {
    const bool is_number = name == "xid" || name.ends_with("_bytes");
    facts[name] = array_of(
        values, [&](const std::string& value) { return is_number ? or_null(whole_number(value)) : Json(value); });
  }
  return {{"format", kFormatVersion},
          {"summary", describe_likeliest(explanation) + "."},
          {"lines_read", explanation.lines_read},
          {"causes", array_of(explanation.causes, cause_json)},
          {"facts", facts}};
}

Json conclusion_json(const Conclusion& conclusion) {
  return {{"outcome", name_of(conclusion.outcome)},
          {"cause", or_null(conclusion.cause)},
          {"sentence", conclusion.sentence},
          {"ruled_out", conclusion.ruled_out},
          {"next_step", or_null(conclusion.next_step)},
          {"differences", conclusion.differences}};
}

Json suite_json(const SuiteSource& source) {
  const Suite suite = parse_suite(source);
  return {{"name", suite.name},
          {"description", suite.description},
          {"tests", array_of(suite.tests, [](const TestSpec& test) { return test.name; })},
          {"toml", source.text}};
}

}  // namespace

std::string result_json(const Result& result, const std::string& folder) {
  return document({{"format", kFormatVersion},
                   {"verdict", name_of(result.verdict)},
                   {"summary", summarize(result)},
                   {"not_covered", array_of(result.gaps.list, gap_json)},
                   {"next_run", or_null(result.gaps.next)},
                   {"version", result.run.version},
                   {"host", result.run.host},
                   {"started", result.run.time},
                   {"seconds", duration(result.seconds)},
                   {"suite", result.run.suite_name},
                   {"seed", result.run.seed},
                   {"folder", folder},
                   {"problems", result.problems},
                   {"notes", result.notes},
                   {"explanation", result.explanation ? log_json(*result.explanation) : Json()},
                   {"conclusion", result.conclusion ? conclusion_json(*result.conclusion) : Json()},
                   {"second_opinions", array_of(result.second_opinions, opinion_json)},
                   {"safe_overrides", array_of(result.safe_overrides, safe_overrides_json)},
                   {"missing_backends", array_of(result.missing_backends, missing_json)},
                   {"devices", array_of(result.devices, device_json)}});
}

std::string inventory_json(const Inventory& inventory) {
  Json devices = Json::array();
  for (const auto* group : {&inventory.gpus, &inventory.named_only}) {
    for (const DeviceInfo& device : *group) {
      devices.push_back(identity_json(device));
      devices.back()["health"] = health_json(inventory.health_of(device));
      devices.back()["also"] = inventory.twins_of(device);
      devices.back()["tested_by_default"] = group == &inventory.gpus;
    }
  }
  return document({{"format", kFormatVersion},
                   {"devices", devices},
                   {"host", inventory.host ? identity_json(*inventory.host) : Json()},
                   {"notes", inventory.all_notes()},
                   {"missing_backends", array_of(inventory.missing_backends, missing_json)}});
}

std::string suites_json(const std::vector<SuiteSource>& suites) {
  return document({{"format", kFormatVersion}, {"suites", array_of(suites, suite_json)}});
}

std::string explanation_json(const Explanation& explanation) { return document(log_json(explanation)); }

std::string error_json(const std::string& message) {
  return document({{"format", kFormatVersion}, {"error", message}});
}

}  // namespace vramwalk
