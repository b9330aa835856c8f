#include "report/json.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "analysis/corruption.h"
#include "analysis/summary.h"
#include "core/text.h"
#include "report/triage_text.h"

namespace vramwalk {
namespace {

using Json = nlohmann::ordered_json;

std::string document(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

double rounded(double value, double steps_in_one) { return std::round(value * steps_in_one) / steps_in_one; }
double rate(double gbps) { return rounded(gbps, 100); }
double duration(double seconds) { return rounded(seconds, 1e6); }

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

Json range_json(Range range) { return {{"begin", range.begin}, {"end", range.end}}; }

Json identity_json(const DeviceInfo& info) {
  return {{"id", info.id()},
          {"name", info.name},
          {"pci", or_null(info.pci)},
          {"uuid", or_null(info.uuid)},
          {"backend", info.backend},
          {"driver", or_null(info.driver)},
          {"target", info.target},
          {"true_target", or_null(info.chip)},
          {"memory_kind", name_of(info.kind)},
          {"memory_bytes", info.memory_bytes},
          {"cache_bytes", info.cache_bytes},
          {"display", or_null(info.display)}};
}

Json missing_json(const MissingBackend& missing) {
  return {
      {"backend", missing.backend}, {"cause", missing.cause}, {"reason", missing.reason}, {"remedy", missing.remedy}};
}

Json sample_json(const Sample& sample) {
  return {{"offset", sample.offset},
          {"expected", sample.expected},
          {"read", sample.read},
          {"reread", or_null(sample.reread)}};
}

Json finding_json(const Finding& finding) {
  Json json{{"kind", name_of(finding.kind)}, {"begin", finding.range.begin}, {"end", finding.range.end}};
  if (const auto& bad = finding.errors) {
    json["bits"] = bad->bits();
    json["signature"] = name_of(bad->signature);
    json["errors"] = bad->errors;
    json["bit_errors"] = array_of(bad->bits(), [&](u32 bit) { return bad->bit_errors[bit]; });
    if (const auto source = alias_source_of(*bad)) json["alias_of"] = range_json(*source);
    json["samples"] = array_of(bad->samples, sample_json);
  }
  if (const auto& slowness = finding.slowness) {
    json["gbps"] = rate(slowness->gbps);
    json["typical_gbps"] = rate(slowness->typical_gbps);
    json["expected"] = slowness->expected;
  }
  if (finding.kind == FindingKind::fault) json["intermittent"] = finding.intermittent;
  json["test"] = or_null(finding.test);
  json["message"] = finding.message;
  json["rerun"] = finding.rerun;
  return json;
}

Json test_json(const TestResult& test) {
  Json json{{"name", test.totals.test}, {"status", name_of(test.status)}};
  if (!test.reason.empty()) json["reason"] = test.reason;
  if (test.status != TestStatus::finished) return json;
  json["seconds"] = duration(test.totals.seconds);
  json["device_seconds"] = duration(test.totals.device_seconds);
  json["moved_bytes"] = test.totals.moved_bytes;
  return json;
}

Json bin_json(const SpeedBin& bin) {
  return {{"begin", bin.range.begin}, {"end", bin.range.end}, {"gbps", rate(bin.gbps)}};
}

Json arena_json(const ArenaTaken& arena) {
  return {{"bytes", arena.arena_bytes}, {"free_bytes", arena.free_bytes}, {"headroom_bytes", arena.headroom_bytes}};
}

Json latency_json(const LatencyBin& bin) {
  return {{"begin", bin.range.begin}, {"end", bin.range.end}, {"nanoseconds", rounded(bin.nanoseconds, 10)}};
}

Json sizes_json(const DeviceResult& device) {
  if (device.sizes.empty()) return nullptr;
  const auto step_json = [](const SizeStep& step) {
    return Json{{"bytes", step.bytes},
                {"outcome", name_of(step.outcome)},
                {"gbps", step.gbps > 0 ? Json(rate(step.gbps)) : Json()},
                {"in_cache", step.in_cache}};
  };
  return {{"largest_bytes", device.largest_buffer_bytes},
          {"first_failing_bytes", or_null(device.first_failing_size())},
          {"first_slow_bytes", or_null(device.first_slow_size())},
          {"steps", array_of(device.sizes, step_json)}};
}

Json host_limit_json(const HostLimit& limit) {
  return {{"name", limit.name}, {"limit_bytes", or_null(limit.limit_bytes)}, {"room_bytes", or_null(limit.room_bytes)}};
}

Json device_json(const DeviceResult& device) {
  Json json = identity_json(device.info);
  json["suite"] = device.plan.suite_name;
  json["env"] = Json::object();
  for (const Variable& variable : device.plan.job.environment) json["env"][variable.name] = or_null(variable.value);
  json["outcome"] = name_of(device.outcome);
  json["counts"] = device.counts;
  json["verdict"] = name_of(device.verdict);
  json["tested_bytes"] = device.tested_bytes();
  json["tested_ranges"] = array_of(device.tested, range_json);
  json["findings"] = array_of(device.findings, finding_json);
  json["clues"] = device.clues;
  json["real_capacity_bytes"] = or_null(device.real_capacity_bytes);
  json["problems"] = device.problems;
  json["notes"] = device.notes;
  json["driver_output"] = or_null(device.driver_output);
  json["image"] = device.arena ? Json(device.arena->image) : Json();
  json["arena"] = device.arena ? arena_json(*device.arena) : Json();
  json["rounds"] = device.rounds;
  json["restarts"] = device.restarts;
  json["moved_bytes"] = device.moved_bytes;
  json["tests"] = array_of(device.tests, test_json);
  json["rates"] =
      array_of(device.rates, [](const Rate& each) { return Json{{"name", each.name}, {"gbps", rate(each.gbps)}}; });
  json["typical_gbps"] = device.typical_gbps ? Json(rate(*device.typical_gbps)) : Json();
  json["speed_map"] = array_of(device.speeds, bin_json);
  json["latency_map"] = array_of(device.latencies, latency_json);
  json["sizes"] = sizes_json(device);
  json["host_limits"] = array_of(device.host_limits, host_limit_json);
  return json;
}

Json safe_overrides_json(const SafeOverrides& safe) {
  return {{"id", safe.card},
          {"true_target", safe.chip},
          {"values", safe.values},
          {"recommended", or_null(safe.recommended)},
          {"advice", safe.advice}};
}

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
                   {"version", result.run.version},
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
      devices.back()["also"] = inventory.twins_of(device);
      devices.back()["tested_by_default"] = group == &inventory.gpus;
    }
  }
  return document({{"format", kFormatVersion},
                   {"devices", devices},
                   {"host", inventory.host ? identity_json(*inventory.host) : Json()},
                   {"notes", inventory.notes},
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
