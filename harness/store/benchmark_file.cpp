#include "store/benchmark_file.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.h"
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
    name = name.substr(0, std::min(name.rfind("/iterations:"), name.rfind("/manual_time")));
    const bool is_gbps = run.contains("gbps");
    const double value = is_gbps ? run.at("gbps").get<double>() : 1e9 / run.at("per_second").get<double>();
    if (!std::isfinite(value)) continue;
    const auto noise = run.at("noise").is_null() ? std::nullopt : std::optional(run.at("noise").get<double>());
    if (!repetitions.contains(name)) rates.push_back({name, value, noise, is_gbps ? kGbps : "ns"});
    if (!run.contains("aggregate_name") || !repetitions.contains(name)) repetitions[name].push_back(value);
  }
  for (Measurement& rate : rates) {
    const Measurement repeated = median_of(rate.name, repetitions.at(rate.name));
    rate.value = repeated.value;
    rate.noise = std::max(rate.noise, repeated.noise);
  }
  return rates;
}

// The families of the curves become the curves, and leave the measurements.
void take_curves(TrialResult& trial) {
  std::map<u64, CurvePoint> by_size;
  std::map<u64, StridePoint> by_stride;
  std::erase_if(trial.measurements, [&](const Measurement& each) {
    const auto parts = split(each.name, '/');
    const u64 bytes = parts.size() == 2 ? whole_number(parts[1]).value_or(0) : 0;
    if (bytes == 0) return false;
    if (parts[0] == kStrideFamily) {
      by_stride[bytes] = {bytes, each.value};
    } else if (parts[0] == kBandwidthFamily || parts[0] == kLatencyFamily) {
      CurvePoint& point = by_size.try_emplace(bytes, CurvePoint{bytes}).first->second;
      (each.is_rate() ? point.gbps : point.latency_ns) = each.value;
      (each.is_rate() ? point.gbps_noise : point.latency_noise) = each.noise;
    } else {
      return false;
    }
    return true;
  });
  const auto value_of = [](const auto& entry) { return entry.second; };
  trial.memory.curve = transformed(by_size, value_of);
  trial.memory.strides = transformed(by_stride, value_of);
  trial.memory.levels = find_levels(trial.memory.curve, trial.info.caches);
}

// The library's context holds only texts.
void read_card(const nlohmann::json& context, TrialResult& trial) {
  DeviceInfo& info = trial.info;
  info.set_id(context.at("device").get<std::string>());
  info.name = context.at("card");
  const auto text = [&](const std::string& key) {
    return context.contains(key) && context.at(key).is_string() ? context.at(key).get<std::string>() : "";
  };
  if (info.id() == "host") info.kind = MemoryKind::host;
  info.pci = text("pci");
  info.uuid = text("uuid");
  info.cache_bytes = whole_number(text("cache_bytes")).value_or(0);
  constexpr u32 kLastLevel = 4;
  for (u32 level = 1; level <= kLastLevel; ++level) {
    if (const auto bytes = whole_number(text(cache_key(level)))) info.caches.push_back({level, *bytes});
  }
}

}  // namespace

std::string cache_key(u32 level) { return fmt::format("l{}_bytes", level); }

Result read_benchmarks(const nlohmann::json& document) {
  const nlohmann::json& context = document.at("context");
  Result result;
  result.run.suite_name = "benchmarks";
  result.run.host = context.value("host_name", "");
  if (const auto time = parse_time(context.value("date", ""))) result.run.time = format_time(*time);
  for (const char* key : {"driver", "kernel_driver", "vbios", "kernels", "core_mhz", "memory_mhz", "vramwalk"})
    result.context[key] = context.value(key, "");
  result.context["launch shape"] = context.value("launch_shape", std::string(LaunchShape{}.name));

  TrialResult& trial = result.trials.emplace_back();
  read_card(context, trial);
  trial.measurements = benchmark_rates(document.at("benchmarks"));
  take_curves(trial);
  // On standard output the context comes first, so there it knows only of what went wrong before the benchmarks.
  const bool was_wrong = context.value("data", "") == "wrong" ||
                         std::ranges::any_of(document.at("benchmarks"), [](const nlohmann::json& run) {
                           return run.value("error_message", "") == kWrongBenchmarkData;
                         });
  result.verdict = trial.verdict = was_wrong ? Verdict::fail : Verdict::pass;
  if (result.verdict == Verdict::fail) {
    // The points that went wrong are missing.
    trial.memory = {};
    result.summary = trial.info.id() + " returned wrong data.";
    trial.findings.push_back({.kind = FindingKind::corruption, .message = "test the card with vramwalk run"});
  }
  return result;
}

}  // namespace vramwalk
