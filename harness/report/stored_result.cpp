#include "report/stored_result.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <numeric>
#include <utility>

#include "analysis/statistics.h"
#include "core/json_limits.h"
#include "core/launch_shape.h"
#include "report/json.h"

namespace vramwalk {
namespace {

using Stored = nlohmann::json;

std::string text_at(const Stored& object, const char* key) {
  return object.at(key).is_null() ? "" : object.at(key).get<std::string>();
}

std::optional<double> number_at(const Stored& object, const char* key) {
  return object.at(key).is_null() ? std::nullopt : std::optional(object.at(key).get<double>());
}

// Before shapes were chosen, every run had the default.
std::string launch_shape_at(const Stored& object) {
  const Stored shape = object.value("launch_shape", Stored());
  return shape.is_null() ? std::string(LaunchShape{}.name) : shape.get<std::string>();
}

Verdict verdict_at(const Stored& object) {
  for (const Verdict verdict : {Verdict::pass, Verdict::degraded, Verdict::incomplete, Verdict::fail}) {
    if (object.at("verdict") == name_of(verdict)) return verdict;
  }
  throw InputError("it has an unknown verdict");
}

std::string action_of(const Stored& findings, Verdict verdict) {
  for (const Stored& finding : findings) {
    const auto kind = finding_kind_named(text_at(finding, "kind"));
    if (kind && verdict_of({*kind, {}}) == verdict && verdict != Verdict::pass) return text_at(finding, "action");
  }
  return "";
}

bool is_timed_by_host(std::string_view rate) {
  return rate.starts_with("allocate") || rate.starts_with("launch") || rate.ends_with("pageable");
}

// The median, with its standard error.
StoredRate rate_from(const std::string& name, const std::vector<double>& samples) {
  const double middle = median(samples);
  return {name, middle,
          samples.size() >= 3 && middle > 0 ? std::optional(error_of_median(samples) / middle) : std::nullopt};
}

std::vector<StoredRate> rates_of(const Stored& device) {
  std::vector<StoredRate> rates;
  std::vector<double> samples;
  for (const Stored& bin : device.at("speed_map")) samples.push_back(bin.at("gbps"));
  if (!samples.empty()) rates.push_back(rate_from("speed-map", std::exchange(samples, {})));
  for (const Stored& gbps : device.at("timeline").at("gbps")) {
    if (!gbps.is_null()) samples.push_back(gbps);
  }
  if (!samples.empty()) rates.push_back(rate_from("traffic", samples));
  for (const Stored& each : device.at("rates"))
    rates.push_back(
        {each.at("name"), each.at("gbps"), number_at(each, "noise"), true, is_timed_by_host(text_at(each, "name"))});
  return rates;
}

// Of the counters that `names` has, the first that the card gave.
double rise_of(const Stored& device, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const auto count = number_at(device.at("health").at("counters"), name))
      return *count - number_at(device.at("counters_before"), name).value_or(0);
  }
  return 0;
}

// A count of chance events may double. An extent may gain half, and the piece by which it was measured.
std::map<std::string, Severity> severities_of(FindingKind kind, const Stored& finding, const Stored& device) {
  const auto count = [](double errors) { return std::pair(kErrorsSeverity, Severity{errors, errors + kFewErrors}); };
  const double bytes = finding.at("end").get<double>() - finding.at("begin").get<double>();
  const auto extent = [&](double piece) { return std::pair(kBytesSeverity, Severity{bytes, (bytes / 2) + piece}); };
  switch (kind) {
    case FindingKind::corruption:
    case FindingKind::counter_corruption:
      // The range of errors that come and go is only the hull of those that were met.
      if (finding.at("signature") != "stuck" && finding.at("signature") != "alias")
        return {count(finding.at("errors"))};
      return {count(finding.at("errors")), extent(0)};
    case FindingKind::fault: return {extent(kNarrowBytes)};
    case FindingKind::slow: {
      const double slowdown =
          finding.at("typical_gbps").get<double>() / std::max(0.01, finding.at("gbps").get<double>());
      const Stored& bin = device.at("speed_map").at(0);
      return {extent(bin.at("end").get<double>() - bin.at("begin").get<double>()),
              {kSlowdownSeverity, {slowdown, slowdown / 2}}};
    }
    case FindingKind::miscalculation: {
      const auto errors = device.at("timeline").at("errors").get<std::vector<double>>();
      return {count(std::reduce(errors.begin(), errors.end()))};
    }
    case FindingKind::uncorrectable:
      return {count(rise_of(device, {counters::kUncorrected, counters::kLifetimeUncorrected}))};
    case FindingKind::corrected: return {count(rise_of(device, {counters::kCorrected, counters::kLifetimeCorrected}))};
    case FindingKind::link_errors: return {count(rise_of(device, {counters::kLinkReplays}))};
    default: return {};
  }
}

StoredFinding read_finding(const Stored& finding, const Stored& device) {
  const std::string name = text_at(finding, "kind");
  const std::string identity = name + finding.value("bits", Stored::array()).dump();
  const auto kind = finding_kind_named(name);
  // It may be what gave the device its verdict.
  if (!kind)
    return {identity, fmt::format("'{}', of a newer vramwalk: {}", name, text_at(finding, "message")),
            verdict_at(device)};
  return {identity, fmt::format("{}: {}", heading_of(*kind), text_at(finding, "message")),
          finding.value("expected", false) ? Verdict::pass : verdict_of({*kind, {}}),
          severities_of(*kind, finding, device)};
}

void add_details(const Stored& device, StoredTrial& trial) {
  for (const Stored& test : device.at("tests")) trial.plan += (trial.plan.empty() ? "" : ", ") + text_at(test, "name");
  trial.circumstances = {{"back end", text_at(device, "backend")},
                         {"kernels", text_at(device, "image")},
                         {"launch shape", launch_shape_at(device)},
                         {"UUID", trial.uuid},
                         {"environment", device.at("env").empty() ? "" : device.at("env").dump()},
                         {"tested", format_bytes(device.at("tested_bytes"))}};
  trial.rates = rates_of(device);
  trial.tested_bytes = device.at("tested_bytes");
  trial.moved_bytes = device.at("moved_bytes");
  trial.rounds = device.at("rounds");
  if (const Stored& ranges = device.at("tested_ranges"); !ranges.empty())
    trial.tested = {ranges.front().at("begin"), ranges.back().at("end")};
  for (const Stored& finding : device.at("findings")) trial.findings.push_back(read_finding(finding, device));
}

// Repetitions give the noise where there are enough; else the benchmark's own iterations do.
std::vector<StoredRate> benchmark_rates(const Stored& benchmarks) {
  std::vector<StoredRate> rates;
  std::map<std::string, std::vector<double>> repetitions;
  for (const Stored& run : benchmarks) {
    if (run.value("error_occurred", false) || run.value("aggregate_name", "median") != "median") continue;
    const std::string name = text_at(run, "run_name").substr(0, text_at(run, "run_name").rfind("/manual_time"));
    const bool is_gbps = run.contains("gbps");
    const double value = run.at(is_gbps ? "gbps" : "per_second");
    if (!repetitions.contains(name))
      rates.push_back({name, value, number_at(run, "noise"), is_gbps, is_timed_by_host(name)});
    if (!run.contains("aggregate_name") || !repetitions.contains(name)) repetitions[name].push_back(value);
  }
  for (StoredRate& rate : rates) {
    const StoredRate repeated = rate_from(rate.name, repetitions.at(rate.name));
    rate.value = repeated.value;
    rate.noise = std::max(rate.noise, repeated.noise);
  }
  return rates;
}

template <class Read>
StoredRun read_json(std::string_view text, const char* what, Read read) {
  if (const auto limit = broken_json_limit(text)) throw InputError(*limit);
  try {
    return read(Stored::parse(text));
  } catch (const Stored::parse_error& error) {
    throw InputError(fmt::format("it is not valid JSON at byte {}", error.byte));
  } catch (const Stored::exception&) {
    throw InputError(fmt::format("it is not {}", what));
  }
}

StoredTrial read_trial(const Stored& device) {
  StoredTrial trial{text_at(device, "id"),
                    text_at(device, "card"),
                    text_at(device, "name"),
                    text_at(device, "pci"),
                    text_at(device, "uuid"),
                    verdict_at(device),
                    device.at("counts"),
                    text_at(device, "summary"),
                    action_of(device.at("findings"), verdict_at(device)),
                    number_at(device, "typical_gbps"),
                    number_at(device.at("peak"), "core_celsius"),
                    {}};
  if (!trial.peak_celsius) trial.peak_celsius = number_at(device.at("peak"), "hotspot_celsius");
  const Stored& health = device.at("health");
  trial.set_up = {{"driver", text_at(health, "driver")},
                  {"runtime", text_at(device, "driver")},
                  {"VBIOS", text_at(health, "vbios")},
                  {"link", text_at(health, "link")}};
  std::erase_if(trial.set_up, [](const auto& item) { return item.second.empty(); });
  trial.is_discrete = device.at("memory_kind") == name_of(MemoryKind::discrete);
  add_details(device, trial);
  return trial;
}

StoredRun read_result(const Stored& result, const std::string& folder) {
  if (result.contains("error")) throw InputError("that run did not start: " + text_at(result, "error"));
  if (result.contains("format") && result.at("format").is_number() && result.at("format") > kFormatVersion)
    throw InputError("its format needs a newer vramwalk");
  if (!result.contains("suite") || !result.contains("devices")) throw NotAResult("it is not a result of vramwalk");
  StoredRun run{folder,
                "",
                text_at(result, "host"),
                text_at(result, "suite"),
                verdict_at(result),
                text_at(result, "summary"),
                result.at("problems")};
  const double seconds = result.at("seconds");
  run.fingerprint = fmt::format("{} {} {}", text_at(result, "started"), seconds, result.at("seed").get<u64>());
  for (const Stored& device : result.at("devices")) {
    StoredTrial& trial = run.trials.emplace_back(read_trial(device));
    trial.circumstances["vramwalk"] = text_at(result, "version");
    trial.seconds = seconds;
    run.fingerprint +=
        fmt::format(" {} {} {}", name_of(trial.verdict), trial.moved_bytes, trial.typical_gbps.value_or(0));
  }
  return run;
}

StoredRun read_benchmarks(const Stored& document, const std::string& file) {
  const Stored& context = document.at("context");
  StoredTrial trial;
  trial.id = trial.card = text_at(context, "device");
  trial.name = text_at(context, "card");
  trial.verdict = Verdict::pass;
  trial.rates = benchmark_rates(document.at("benchmarks"));
  for (const char* key : {"driver", "kernel_driver", "vbios", "kernels", "core_mhz", "memory_mhz", "vramwalk"})
    trial.set_up[key] = context.value(key, "");
  trial.set_up["launch shape"] = launch_shape_at(context);
  if (context.value("data", "") == "wrong") {
    trial.verdict = Verdict::fail;
    trial.summary = trial.id + " returned wrong data.";
    trial.findings.push_back({"corruption", "Wrong data: test the card with vramwalk run", Verdict::fail});
  }
  return {file, "", context.value("host_name", ""), "benchmarks", trial.verdict, trial.summary, {}, {trial}};
}

}  // namespace

StoredRun parse_result(std::string_view text, const std::string& folder) {
  return read_json(text, "a result of vramwalk", [&](const Stored& result) { return read_result(result, folder); });
}

StoredRun as_stored(const Result& result, const std::string& folder) {
  return read_result(Stored::parse(result_json(result, folder)), folder);
}

StoredRun parse_result_or_benchmarks(std::string_view text, const std::string& file) {
  return read_json(text, "a file of vramwalk-bench or a result", [&](const Stored& document) {
    return document.contains("verdict") ? read_result(document, file) : read_benchmarks(document, file);
  });
}

}  // namespace vramwalk
