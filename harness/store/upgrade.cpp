#include "store/upgrade.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "model/finding_kinds.h"
#include "model/grid.h"
#include "model/launch_shape.h"

namespace vramwalk {
namespace {

using nlohmann::json;

// What a card was and did, as against what was made of that. Today's rules must not touch an old verdict.
constexpr auto kFactsOfDevice = std::to_array<const char*>(
    {"/vendor", "/bus_bits", "/peak_gbps", "/rated_core_khz", "/rated_memory_khz", "/managed_by_windows", "/purpose",
     "/until_stopped", "/tests_memory", "/kernels_loaded", "/kept_samples", "/ecc_enabled", "/under_load",
     "/health/link_generation", "/health/link_width", "/health/full_link_generation", "/health/full_link_width",
     "/health/slot_link_width", "/log_position"});

// Adds the fields of `fields` that `object` lacks.
void add_missing(json& object, const json& fields) {
  for (const auto& [key, value] : fields.items()) object.emplace(key, value);
}

// Format 1 had no verdict for a line of the driver.
const char* verdict_by_weight(const std::string& cause, u32 weight) {
  if (cause == "vram") return weight >= 80 ? "fail" : "degraded";
  return (cause == "bus-or-power" || cause == "driver") && weight >= 70 ? "fail" : "pass";
}

json measurements_from(const json& rates) {
  return transformed(rates, [](const json& rate) {
    return json{{"name", rate.at("name")},
                {"value", rate.at("gbps")},
                {"noise", rate.at("noise")},
                {"unit", "GB/s"},
                {"labels", json::object()}};
  });
}

void add_defaults_of_kind(json& finding) {
  const auto kind = enum_named<FindingKind>(finding.at("kind").get<std::string>());
  if (!kind) return;
  const bool is_by_design = finding.value("expected", false);
  add_missing(finding, {{"subject", name_of(row_of(*kind).subject)},
                        {"verdict", name_of(is_by_design ? Verdict::pass : row_of(*kind).verdict)}});
}

// Format 1 has the directions of errors only in its samples, and a count of wrong results only in its message.
void upgrade_finding(json& finding) {
  add_defaults_of_kind(finding);
  if (finding.at("kind") == "miscalculation") {
    if (const auto count = whole_number(split(finding.at("message").get_ref<const std::string&>(), ' ').front()))
      finding.emplace("count", *count);
  }
  if (!finding.contains("signature")) return;
  const auto count_by_bit = [&](const char* set_in, const char* clear_in) {
    return transformed(finding.at("bits"), [&](u32 bit) {
      return sum_of(finding.at("samples"), [&](const json& sample) {
        return ((sample.at(set_in).get<u32>() & ~sample.at(clear_in).get<u32>()) >> (bit % 32)) & 1U;
      });
    });
  };
  add_missing(finding,
              {{"read_as_1", count_by_bit("read", "expected")}, {"read_as_0", count_by_bit("expected", "read")}});
}

// Formats 1 and 2 have the link only as a text such as "PCIe 4 x8 of 16".
json numbers_of_link(const json& link) {
  json numbers{{"link_generation", nullptr}, {"link_width", nullptr}, {"full_link_width", nullptr}};
  const std::string text = link.is_null() ? "" : link.get<std::string>();
  for (const std::string_view word : split(text, ' ')) {
    const bool is_width = word.starts_with('x');
    const auto number = whole_number(word.substr(is_width ? 1 : 0));
    if (!number) continue;
    if (is_width) numbers["link_width"] = *number;
    numbers[numbers["link_width"].is_null() ? "link_generation" : "full_link_width"] = *number;
  }
  return numbers;
}

// Where there is no journal, the rest of the result tells nearly as much.
void upgrade_device(json& device, const json& result) {
  const auto through = transformed(result.at("second_opinions"), [](const json& each) { return each.at("through"); });
  const bool has_run_tests =
      std::ranges::any_of(device.at("tests"), [](const json& test) { return test.at("status") != "not-run"; });
  const bool is_passive = !device.value("passive", json()).is_null();
  const bool has_arena = !device.at("arena").is_null();
  const json peak = device.at("peak");
  add_missing(device, {{"purpose", includes(through, device.at("id")) ? "second-opinion" : "asked"},
                       {"until_stopped", device.at("suite") == "watch"},
                       {"tests_memory", has_arena || (!has_run_tests && !is_passive)},
                       {"kernels_loaded", has_arena || has_run_tests},
                       {"launch_shape", has_arena ? json(LaunchShape{}.name) : json()},
                       {"measurements", measurements_from(device.at("rates"))},
                       {"under_load", {{"core_mhz", peak.at("core_mhz")}, {"memory_mhz", peak.at("memory_mhz")}}}});
  add_missing(device.at("health"), numbers_of_link(device.at("health").at("link")));
  for (json& finding : device.at("findings")) upgrade_finding(finding);
}

// A size of buffer was once tested in one pattern only. A fault is not told from wrong data there.
json cell_from(const json& step, bool has_wrong_data) {
  std::string status = step.at("outcome");
  if (status == "failed") status = has_wrong_data ? "wrong" : "fault";
  if (status == "unfinished") status = "skipped";
  return {{"bytes", step.at("bytes")}, {"pattern", kSequential}, {"status", status}, {"gbps", step.at("gbps")}};
}

void add_grid(json& device) {
  if (device.contains("grid")) return;
  const json sizes = device.value("sizes", json());
  device["grid"] = transformed(sizes.is_null() ? json::array() : sizes.at("steps"),
                               [&](const json& step) { return cell_from(step, device.at("outcome") == "wrong-data"); });
}

void take_facts(json& device, const json& from_journal) {
  for (const char* fact : kFactsOfDevice) {
    const json::json_pointer place(fact);
    if (!device.contains(place)) device[place] = from_journal.at(place);
  }
}

}  // namespace

json upgraded_record(json record) {
  const std::string event = record.at("event");
  if (event == "rates-measured") {
    record.update({{"event", "measured"}, {"measurements", measurements_from(record.at("rates"))}});
  } else if (event == "host-limit-reached" || event == "miscalculated") {
    json finding = record;
    if (event == "miscalculated") {
      finding.update({{"kind", "miscalculation"},
                      {"count", record.at("launches")},
                      {"message", "a checked computation came out wrong, from data that was stored right"}});
    }
    finding.emplace("kind", "host-limit");
    add_defaults_of_kind(finding);
    finding["subject"] = {{"component", finding.at("subject")}};
    record.update({{"event", "found"}, {"finding", finding}});
  } else if (event == "peer-counters-read") {
    record.update({{"event", "peer-read"}, {"health", {{"health", {{"counters", record.at("counters")}}}}}});
  } else if (event == "size-tried") {
    const json step = record.at("step");
    record.update({{"event", "cell-tried"},
                   {"cell", cell_from(step, true)},
                   {"has_only_begun", step.at("outcome") == "unfinished"}});
  } else if (event == "found") {
    if (json& finding = record.at("finding"); finding.value("cause", json()) == json("")) finding.erase("cause");
  } else if (event == "driver-reported") {
    if (!record.contains("verdict")) record["verdict"] = verdict_by_weight(record.at("cause"), record.at("weight"));
    if (record.at("verdict") == "note") record["verdict"] = "pass";
  }
  return record;
}

json upgraded_result(json result, const std::function<json()>& from_journal) {
  for (json& device : result.at("devices")) add_grid(device);
  if (result.contains("judged_by")) return result;
  result["judged_by"] = result.at("version");
  const std::string conclusion = result.at("conclusion").dump();
  for (json& safe : result.at("safe_overrides")) {
    const std::string advice = safe.at("advice");
    safe["is_in_conclusion"] = !advice.empty() && conclusion.find(advice) != std::string::npos;
  }
  json& devices = result.at("devices");
  const json journal = from_journal();
  const bool is_same_run = !journal.is_null() && journal.at("started") == result.at("started") &&
                           journal.at("devices").size() == devices.size();
  for (size_t index = 0; index < devices.size(); ++index) {
    if (is_same_run) take_facts(devices.at(index), journal.at("devices").at(index));
    upgrade_device(devices.at(index), result);
  }
  return result;
}

}  // namespace vramwalk
