#include "report/benchmark_report.h"

#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "report/curve_report.h"

namespace vramwalk {
namespace {

// Of the benchmarks that are named like "check/16MiB".
Chart kernels_by_size(const std::vector<Measurement>& rates) {
  Chart chart{.title = "Kernels against size", .x_label = "Size of the buffer", .y_label = "GB/s", .doubles_x = true};
  for (const std::string kernel : {"check", "fill", "driver-copy"}) {
    Series series{kernel};
    for (const Measurement& rate : rates) {
      if (!rate.name.starts_with(kernel + "/") || !rate.name.ends_with("iB") || rate.name.size() < kernel.size() + 5)
        continue;
      const std::string_view size = std::string_view(rate.name).substr(kernel.size() + 1);
      if (const auto count = whole_number(size.substr(0, size.size() - 3)); count > 0U)
        series.points.push_back({std::log2(count.value_or(1)) + (size.ends_with("MiB") ? 20 : 10), rate.value});
    }
    std::ranges::sort(series.points, {}, &Point::x);
    if (series.points.size() > 1) chart.series.push_back(series);
  }
  return chart;
}

}  // namespace

Document report_on_benchmarks(const Result& result) {
  const TrialResult& trial = result.trials.front();
  const bool has_failed = result.verdict == Verdict::fail;
  Document document{result.verdict, has_failed ? "FAIL" : "MEASURED",
                    has_failed ? trial.info.name + " returned wrong data during the benchmarks."
                               : fmt::format("benchmarks of {} ({}).", trial.info.name, trial.info.id())};
  if (has_failed) document.blocks.emplace_back(AdviceBlock{{"Test the card with `vramwalk run`."}});
  extend(document.blocks, curve_blocks(trial));
  document.blocks.emplace_back(kernels_by_size(trial.measurements));
  Table rates{"Benchmarks", {"Name", "Median", "Noise"}};
  for (const Measurement& rate : trial.measurements)
    rates.rows.push_back(
        {rate.name, rate.formatted_value(), rate.noise ? fmt::format("{:.1f}%", 100 * *rate.noise) : ""});
  Table set_up{"Set-up", {}};
  for (const auto& [key, value] : result.context) {
    if (!value.empty()) set_up.rows.push_back({replaced(key, "_", " "), value});
  }
  Details details{"Details", {set_up, stride_table(trial)}};
  (trial.memory.curve.empty() ? document.blocks : details.blocks).emplace_back(rates);
  document.details.push_back(details);
  document.blocks.emplace_back(SectionEnd{});
  document.origin = result.run.time.empty() ? "Measured by vramwalk-bench."
                                            : fmt::format("Measured by vramwalk-bench at {}.", result.run.time);
  return document;
}

}  // namespace vramwalk
