// Measurements as text. The JSON is laid out as Google Benchmark's, so that its tools read it.
#pragma once

#include "benchmarks/runner.h"

namespace vramwalk {

// The card, its driver and its clocks.
using RunInfo = std::map<std::string, std::string>;

// `format` is console, csv or json.
std::string format_measurements(const std::string& format, const RunInfo& run_info,
                                const std::vector<BenchmarkResult>& measurements);

// What the console format has for one of them.
std::string console_line(const BenchmarkResult& measurement);

}  // namespace vramwalk
