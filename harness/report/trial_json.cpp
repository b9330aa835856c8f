#include "report/trial_json.h"

#include "analysis/corruption.h"
#include "analysis/summary.h"
#include "report/health_text.h"

namespace vramwalk::json {
namespace {

Json range_json(Range range) { return {{"begin", range.begin}, {"end", range.end}}; }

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
  json["first_seconds"] = finding.first_seen ? Json(rounded(finding.first_seen->seconds, 1e3)) : Json();
  json["first_celsius"] = or_null(finding.first_seen.value_or(Moment{}).celsius);
  json["action"] = finding.action;
  return json;
}

Json test_json(const TestResult& test) {
  Json json{{"name", test.totals.test}, {"status", name_of(test.status)}};
  if (!test.reason.empty()) json["reason"] = test.reason;
  if (test.status != TestStatus::finished) return json;
  json["seconds"] = duration(test.totals.seconds);
  json["device_seconds"] = duration(test.totals.device_seconds);
  json["moved_bytes"] = test.totals.moved_bytes;
  json["runs"] = test.totals.runs;
  return json;
}

Json coverage_json(const Coverage& coverage) {
  return {{"tests", coverage.tests},
          {"bytes", coverage.bytes},
          {"bytes_in_both_polarities", coverage.bytes_in_both_polarities},
          {"seconds", coverage.seconds ? Json(duration(*coverage.seconds)) : Json()}};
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

Json counters_json(const Counters& counts) {
  Json json = Json::object();
  for (const char* name : counters::kAll) json[name] = or_null(count_in(counts, name));
  return json;
}

constexpr auto kReadings = std::to_array<std::pair<const char*, std::optional<double> Sensors::*>>(
    {{"core_celsius", &Sensors::core_celsius},
     {"hotspot_celsius", &Sensors::hotspot_celsius},
     {"memory_celsius", &Sensors::memory_celsius},
     {"watts", &Sensors::watts},
     {"core_mhz", &Sensors::core_mhz},
     {"memory_mhz", &Sensors::memory_mhz}});

Json peak_json(const Sensors& peak) {
  Json json;
  for (const auto& [name, reading] : kReadings) json[name] = or_null(peak.*reading);
  json["throttle"] = peak.throttle;
  json["other_processes"] = or_null(peak.other_processes);
  return json;
}

// In columns, which keeps a fleet's results small.
Json timeline_json(const std::vector<TimePoint>& points) {
  Json json{
      {"seconds", array_of(points, [](const TimePoint& point) { return rounded(point.seconds, 1e3); })},
      {"gbps", array_of(points, [](const TimePoint& point) { return point.gbps ? Json(rate(*point.gbps)) : Json(); })},
      {"errors", array_of(points, [](const TimePoint& point) { return point.errors; })}};
  for (const auto& [name, reading] : kReadings) {
    json[name] = array_of(points, [member = reading](const TimePoint& point) { return or_null(point.peak.*member); });
  }
  return json;
}

}  // namespace

Json health_json(const Health& health) {
  return {{"driver", or_null(health.driver)},
          {"vbios", or_null(health.vbios)},
          {"serial", or_null(health.serial)},
          {"link", or_null(describe_link(health))},
          {"power_limit_watts", or_null(health.power_limit_watts)},
          {"counters", counters_json(health.counters)},
          {"alarms", health.alarms}};
}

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
          {"peak_gbps", info.peak_gbps ? Json(rate(*info.peak_gbps)) : Json()},
          {"display", or_null(info.display)}};
}

Json device_json(const DeviceResult& device) {
  Json json = identity_json(device.info);
  json["suite"] = device.plan.suite_name;
  json["env"] = Json::object();
  for (const Variable& variable : device.plan.job.environment) json["env"][variable.name] = or_null(variable.value);
  json["outcome"] = name_of(device.outcome);
  json["counts"] = device.counts;
  json["verdict"] = name_of(device.verdict);
  json["summary"] = summarize(device);
  json["card"] = device.plan.card;
  json["tested_bytes"] = device.tested_bytes();
  json["tested_ranges"] = array_of(device.tested, range_json);
  json["spilled_bytes"] = device.spilled_bytes;
  json["coverage"] = device.has_coverage()
                         ? Json{{"asked", coverage_json(device.asked)}, {"proved", coverage_json(device.proved)}}
                         : Json();
  json["findings"] = array_of(device.findings, finding_json);
  json["clues"] = device.clues;
  json["real_capacity_bytes"] = or_null(device.real_capacity_bytes);
  json["problems"] = device.problems;
  json["notes"] = device.notes;
  json["driver_output"] = or_null(device.driver_output);
  json["image"] = device.arena ? Json(device.arena->image) : Json();
  json["launch_shape"] = or_null(device.launch_shape);
  json["arena"] = device.arena ? arena_json(*device.arena) : Json();
  json["rounds"] = device.rounds;
  json["restarts"] = device.restarts;
  json["moved_bytes"] = device.moved_bytes;
  json["tests"] = array_of(device.tests, test_json);
  json["rates"] = array_of(device.rates, [](const Rate& each) {
    return Json{{"name", each.name},
                {"gbps", rate(each.gbps)},
                {"noise", each.noise ? Json(rounded(*each.noise, 1e5)) : Json()}};
  });
  json["typical_gbps"] = device.typical_gbps ? Json(rate(*device.typical_gbps)) : Json();
  json["speed_map"] = array_of(device.speeds, bin_json);
  json["latency_map"] = array_of(device.latencies, latency_json);
  json["sizes"] = sizes_json(device);
  json["host_limits"] = array_of(device.host_limits, host_limit_json);
  json["health"] = health_json(device.health);
  json["counters_before"] = counters_json(device.counters_before);
  json["peak"] = peak_json(device.peak);
  json["timeline"] = timeline_json(device.timeline);
  return json;
}

}  // namespace vramwalk::json
