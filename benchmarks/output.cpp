#include "benchmarks/output.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace vramwalk {
namespace {

constexpr std::array kFigures{"gbps", "of_baseline", "of_peak", "nanoseconds", "per_second", "noise"};

std::string name_of(const BenchmarkResult& measurement) {
  return measurement.name + (measurement.aggregate.empty() ? "" : "_" + measurement.aggregate);
}

nlohmann::ordered_json measurement_json(const BenchmarkResult& measurement) {
  nlohmann::ordered_json json{{"name", name_of(measurement)},
                              {"run_name", measurement.name},
                              {"run_type", measurement.aggregate.empty() ? "iteration" : "aggregate"},
                              {"repetition_index", measurement.repetition},
                              {"threads", 1},
                              {"iterations", measurement.iterations},
                              {"real_time", 1e6 * measurement.mean_seconds},
                              {"cpu_time", 1e6 * measurement.host_seconds},
                              {"time_unit", "us"}};
  if (!measurement.aggregate.empty()) json["aggregate_name"] = measurement.aggregate;
  if (!measurement.error.empty())
    json.update({{"error_occurred", true}, {"error_message", printable(measurement.error)}});
  json.update(measurement.figures);
  return json;
}

std::string csv_line(const BenchmarkResult& measurement) {
  std::string line =
      fmt::format("{},{},{:g},us", name_of(measurement), measurement.iterations, 1e6 * measurement.mean_seconds);
  for (const char* figure : kFigures)
    line += measurement.figures.contains(figure) ? fmt::format(",{:g}", measurement.figures.at(figure)) : ",";
  return line + (measurement.error.empty() ? ",false\n" : ",true\n");
}

}  // namespace

std::string console_line(const BenchmarkResult& measurement) {
  std::string line = fmt::format("{:<44}", name_of(measurement));
  if (!measurement.error.empty()) return fmt::format("{} {}\n", line, printable(measurement.error));
  line += fmt::format(" {:>12.1f} us", 1e6 * measurement.mean_seconds);
  for (const char* figure : kFigures) {
    if (measurement.figures.contains(figure))
      line += fmt::format("  {}={:.4g}", figure, measurement.figures.at(figure));
  }
  return line + "\n";
}

std::string format_measurements(const std::string& format, const RunInfo& run_info,
                                const std::vector<BenchmarkResult>& measurements) {
  if (format == "json") {
    nlohmann::ordered_json json{{"context", run_info}, {"benchmarks", nlohmann::ordered_json::array()}};
    for (const BenchmarkResult& measurement : measurements) json["benchmarks"].push_back(measurement_json(measurement));
    return json.dump(2) + "\n";
  }
  std::string text;
  if (format == "csv") {
    text = fmt::format("name,iterations,real_time,time_unit,{},error_occurred\n",
                       joined({kFigures.begin(), kFigures.end()}, ","));
  } else {
    for (const auto& [key, value] : run_info) text += fmt::format("{}: {}\n", key, value);
  }
  for (const BenchmarkResult& measurement : measurements)
    text += format == "csv" ? csv_line(measurement) : console_line(measurement);
  return text;
}

}  // namespace vramwalk
