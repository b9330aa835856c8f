#include "store/benchmark_file.h"

#include <nlohmann/json.hpp>

#include "model/launch_shape.h"

namespace vramwalk {
namespace {

// Repetitions give the noise where there are enough; else the benchmark's own iterations do.
std::vector<Measurement> benchmark_rates(const nlohmann::json& benchmarks) {
  std::vector<Measurement> rates;
  std::map<std::string, std::vector<double>> repetitions;
  for (const nlohmann::json& run : benchmarks) {
    if (run.value("error_occurred", false) || run.value("aggregate_name", "median") != "median") continue;
    std::string name = run.at("run_name");
    name = name.substr(0, name.rfind("/manual_time"));
    const bool is_gbps = run.contains("gbps");
    const double value = run.at(is_gbps ? "gbps" : "per_second");
    const auto noise = run.at("noise").is_null() ? std::nullopt : std::optional(run.at("noise").get<double>());
    if (!repetitions.contains(name)) rates.push_back({name, value, noise, is_gbps ? kGbps : "1/s"});
    if (!run.contains("aggregate_name") || !repetitions.contains(name)) repetitions[name].push_back(value);
  }
  for (Measurement& rate : rates) {
    const Measurement repeated = median_of(rate.name, repetitions.at(rate.name));
    rate.value = repeated.value;
    rate.noise = std::max(rate.noise, repeated.noise);
  }
  return rates;
}

}  // namespace

Result read_benchmarks(const nlohmann::json& document) {
  const nlohmann::json& context = document.at("context");
  Result result;
  result.run.suite_name = "benchmarks";
  for (const char* key : {"driver", "kernel_driver", "vbios", "kernels", "core_mhz", "memory_mhz", "vramwalk"})
    result.context[key] = context.value(key, "");
  result.context["launch shape"] = context.value("launch_shape", std::string(LaunchShape{}.name));

  TrialResult& trial = result.trials.emplace_back();
  trial.info.set_id(context.at("device").get<std::string>());
  trial.info.name = context.at("card");
  trial.measurements = benchmark_rates(document.at("benchmarks"));
  // On standard output the context comes first, so there it knows only of what went wrong before the benchmarks.
  const bool was_wrong = context.value("data", "") == "wrong" ||
                         std::ranges::any_of(document.at("benchmarks"), [](const nlohmann::json& run) {
                           return run.value("error_message", "") == kWrongBenchmarkData;
                         });
  result.verdict = trial.verdict = was_wrong ? Verdict::fail : Verdict::pass;
  if (result.verdict == Verdict::fail) {
    result.summary = trial.info.id() + " returned wrong data.";
    trial.findings.push_back({.kind = FindingKind::corruption, .message = "test the card with vramwalk run"});
  }
  return result;
}

}  // namespace vramwalk
