#include "report/measurements.h"

#include <utility>

#include "base/text.h"
#include "model/link.h"

namespace vramwalk {
namespace {

constexpr size_t kLineColumns = 100;

std::string tests_lines(const std::vector<TestResult>& tests) {
  std::string text;
  std::string line = "  Tests:";
  for (const TestResult& test : tests) {
    // Of several that were skipped for one reason, the last gives it.
    const bool is_like_next = !test.reason.empty() && &test != &tests.back() && (&test + 1)->reason == test.reason;
    const std::string item = " " + printable(is_like_next ? test.totals.test + " (skipped)" : describe_test(test)) +
                             (&test == &tests.back() ? "." : ",");
    if (line.size() + item.size() > kLineColumns) text += std::exchange(line, "   ") + "\n";
    line += item;
  }
  return text + line + "\n";
}

std::string latency_line(std::vector<LatencyBin> bins) {
  if (bins.empty()) return "";
  std::ranges::sort(bins, {}, &LatencyBin::nanoseconds);
  return fmt::format("  Latency: typically {:.0f} ns; at most {:.0f} ns, in {}.\n", bins[bins.size() / 2].nanoseconds,
                     bins.back().nanoseconds, format_range(bins.back().range));
}

// A step across a boundary differs from it by too little for the usual rounding.
std::string step_size(u64 bytes) {
  if (bytes < kMiB) return format_bytes(bytes);
  return fmt::format("{} MiB{}", bytes / kMiB, bytes % kMiB == 0 ? "" : " + " + format_bytes(bytes % kMiB));
}

std::string host_limit_lines(const std::vector<HostLimit>& limits) {
  std::string text = limits.empty() ? "" : "  The host's limits:\n";
  for (const HostLimit& limit : limits)
    text += fmt::format("    {:>18}  {}\n", printable(limit.name), describe_limit(limit));
  return text;
}

std::string sizes_lines(const TrialResult& device) {
  if (device.memory.sizes.empty()) return "";
  std::string text = "  Sizes: the largest buffer that allocates is " + step_size(device.memory.largest_buffer_bytes);
  if (const auto bytes = device.memory.first_size(SizeOutcome::failed))
    text += "; the first that fails is " + step_size(*bytes);
  if (const auto bytes = device.memory.first_size(SizeOutcome::slow))
    text += "; the first with a slow part is " + step_size(*bytes);
  text += ".\n";
  for (const SizeStep& step : device.memory.sizes) {
    text += fmt::format("    {:>18} {:>10}  {}{}\n", step_size(step.bytes), step.gbps > 0 ? format_gbps(step.gbps) : "",
                        name_of(step.outcome), step.in_cache ? ", fits in the cache" : "");
  }
  return text;
}

}  // namespace

std::string measurements_text(const TrialResult& device) {
  std::string text = tests_lines(device.tests);
  // The links have a table of their own.
  const std::vector<Measurement> listed = filtered(device.measurements, std::not_fn(is_of_link));
  if (!listed.empty()) text += std::ranges::all_of(listed, &Measurement::is_rate) ? "  Rates:\n" : "  Measurements:\n";
  for (const Measurement& each : listed) {
    const bool is_of_memory =
        each.is_plain_gbps() && !each.name.starts_with("upload") && !each.name.starts_with("download");
    const double peak = is_of_memory ? device.info.peak_gbps.value_or(0) : 0;
    text += fmt::format("    {:>18} {:>10}{}\n", printable(each.title()), printable(each.formatted_value()),
                        peak > 0 ? fmt::format("  {:3.0f}% of its peak", 100 * each.value / peak) : "");
  }
  return text + latency_line(device.memory.latencies) + sizes_lines(device) +
         host_limit_lines(device.memory.host_limits);
}

std::string describe_test(const TestResult& test) {
  std::string state = test.status == TestStatus::not_run ? "not run" : name_of(test.status);
  if (test.status == TestStatus::finished) state = format_seconds(test.totals.seconds);
  if (test.totals.runs > 1) state += fmt::format(" in {} runs", test.totals.runs);
  return fmt::format("{} ({}{}{})", test.totals.test, state, test.reason.empty() ? "" : ": ", test.reason);
}

std::string describe_sample(const Sample& sample) {
  return fmt::format("at {:#x}: expected {:08x}, read {:08x}{}{}", sample.offset, sample.expected, sample.read,
                     sample.unit ? fmt::format(" on multiprocessor {}", *sample.unit) : "",
                     sample.reread ? fmt::format(", read again {:08x}", *sample.reread) : "");
}

std::string describe_limit(const HostLimit& limit) {
  if (!limit.limit_bytes) return "none in force";
  return (limit.room_bytes ? format_bytes(*limit.room_bytes) + " left of " : "") + format_bytes(*limit.limit_bytes);
}

std::vector<Finding> findings_to_show(std::vector<Finding> findings) {
  constexpr size_t kMost = 20;
  if (findings.size() <= kMost) return findings;
  // The few faults and slow ranges must not be the ones that are cut.
  std::ranges::stable_partition(findings,
                                [](const Finding& finding) { return finding.kind != FindingKind::corruption; });
  findings.resize(kMost);
  return findings;
}

}  // namespace vramwalk
