#include "report/stored_result.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "analysis/statistics.h"
#include "core/input_error.h"
#include "core/launch_shape.h"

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
    rates.push_back({each.at("name"), each.at("gbps"), number_at(each, "noise")});
  return rates;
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
  for (const Stored& finding : device.at("findings")) {
    const FindingKind kind = finding_kind_named(text_at(finding, "kind")).value_or(FindingKind::hardware_event);
    trial.findings.push_back({text_at(finding, "kind") + finding.value("bits", Stored::array()).dump(),
                              fmt::format("{}: {}", heading_of(kind), text_at(finding, "message")),
                              finding.value("expected", false) ? Verdict::pass : verdict_of({kind, {}})});
  }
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
    if (!repetitions.contains(name)) rates.push_back({name, value, number_at(run, "noise"), is_gbps});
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

}  // namespace

StoredRun parse_result(std::string_view text, const std::string& folder) {
  return read_json(text, "a result of vramwalk", [&](const Stored& result) {
    if (result.at("format") > kFormatVersion) throw InputError("its format needs a newer vramwalk");
    StoredRun run{folder,
                  "",
                  text_at(result, "host"),
                  text_at(result, "suite"),
                  verdict_at(result),
                  text_at(result, "summary"),
                  result.at("problems")};
    for (const Stored& device : result.at("devices")) {
      run.trials.push_back(read_trial(device));
      run.trials.back().circumstances["vramwalk"] = text_at(result, "version");
    }
    return run;
  });
}

StoredRun parse_benchmarks(std::string_view text, const std::string& file) {
  const auto read = [&](const Stored& document) {
    if (document.contains("verdict")) return parse_result(text, file);
    const Stored& context = document.at("context");
    StoredTrial trial;
    trial.id = trial.card = text_at(context, "device");
    trial.name = text_at(context, "card");
    trial.verdict = Verdict::pass;
    trial.rates = benchmark_rates(document.at("benchmarks"));
    for (const char* key : {"driver", "kernel_driver", "vbios", "kernels", "core_mhz", "memory_mhz", "vramwalk"})
      trial.set_up[key] = context.value(key, "");
    trial.set_up["launch shape"] = launch_shape_at(context);
    return StoredRun{file, "", context.value("host_name", ""), "benchmarks", Verdict::pass, "", {}, {trial}};
  };
  return read_json(text, "a file of vramwalk-bench or a result", read);
}

}  // namespace vramwalk
