// A run as metrics. All are gauges, and none has a timestamp, for which node-exporter would skip the file.
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/text.h"
#include "judge/summary.h"
#include "report/formats.h"

namespace vramwalk {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::ostringstream text;
  text << name << '=' << std::quoted(printable(value));
  return text.str();
}

// A metric's samples must stand together.
class Metrics {
 public:
  // What is unknown gets no sample.
  template <class Number>
  void add(const std::string& name, const std::string& help, const std::string& labels, std::optional<Number> value) {
    if (value) add(name, help, labels, *value);
  }

  template <class Number>
  void add(const std::string& name, const std::string& help, const std::string& labels, Number value) {
    std::string& lines = families_[name];
    if (lines.empty()) lines = fmt::format("# HELP vramwalk_{0} {1}\n# TYPE vramwalk_{0} gauge\n", name, help);
    lines += fmt::format("vramwalk_{}{{{}}} {}\n", name, labels, static_cast<double>(value));
  }

  void add_verdict(const std::string& name, const std::string& help, const std::string& labels, Verdict verdict) {
    for (const Verdict each : {Verdict::pass, Verdict::degraded, Verdict::incomplete, Verdict::fail})
      add(name, help, labels + "," + label("verdict", name_of(each)), each == verdict);
  }

  [[nodiscard]] std::string text() const {
    return joined(transformed(families_, [](const auto& family) { return family.second; }), "");
  }

 private:
  std::map<std::string, std::string> families_;
};

std::optional<double> end_time_of(const Result& result) {
  const auto start = parse_time(result.run.time);
  return start ? std::optional(static_cast<double>(*start) + std::round(result.seconds)) : std::nullopt;
}

constexpr auto kCounterHelp = std::to_array<std::pair<const char*, const char*>>({
    {counters::kCorrected, "Errors that ECC has corrected since the driver was loaded."},
    {counters::kUncorrected, "Errors that ECC could not correct since the driver was loaded."},
    {counters::kLifetimeCorrected, "Errors that ECC has corrected in the card's life."},
    {counters::kLifetimeUncorrected, "Errors that ECC could not correct in the card's life."},
    {counters::kRetired, "Rows or pages of memory that were taken out of use."},
    {counters::kPendingRemaps, "Above 0 if bad memory waits to be taken out of use."},
    {counters::kFailedRemaps, "Above 0 if bad memory could not be taken out of use."},
    {counters::kLinkReplays, "Packets that the link to the host has sent again."},
    {counters::kC2cErrors, "Damaged packets on the C2C link to the host."},
    {counters::kC2cRepeatedReplays, "Packets that the C2C link has sent again straight after another."},
    {counters::kPeerLinkErrors, "Errors on the links to other cards that a retry put right."},
    {counters::kPeerLinkFailures, "Errors on the links to other cards that a retry did not put right."},
});
static_assert(kCounterHelp.size() == counters::kAll.size());

void add_card_metrics(Metrics& metrics, const TrialResult& trial, const std::string& labels) {
  const Health& health = trial.telemetry.health;
  const Sensors& peak = trial.telemetry.peak;
  metrics.add("gpu_info", "Always 1. The labels describe the card.",
              joined({labels, label("name", trial.info.name), label("uuid", trial.info.uuid),
                      label("serial", health.serial), label("driver", health.driver), label("vbios", health.vbios)},
                     ","),
              1);
  metrics.add_verdict("gpu_verdict", "1 for the card's verdict, and 0 for the others.", labels, trial.verdict);
  metrics.add("gpu_passive", "1 if no test was run, on request or because the card was busy.", labels,
              trial.passive.has_value());
  metrics.add("gpu_memory_bytes", "The card's memory.", labels, trial.info.memory_bytes);
  metrics.add("gpu_tested_bytes", "The memory that was written, read back and compared.", labels,
              trial.memory.tested_bytes);
  if (const auto gbps = trial.memory.typical_gbps)
    metrics.add("gpu_read_bytes_per_second", "The typical rate of reading the memory.", labels,
                std::round(*gbps * 1e9));
  metrics.add("gpu_power_limit_watts", "The card's power limit.", labels, health.power_limit_watts);
  metrics.add("gpu_ecc_enabled", "1 if ECC is on.", labels, trial.telemetry.ecc_enabled);
  metrics.add("gpu_link_lanes", "The PCIe lanes in use.", labels, health.link_width);
  metrics.add("gpu_link_max_lanes", "The PCIe lanes that the card has.", labels, health.full_link_width);
  for (const auto& [sensor, celsius] :
       {std::pair{"core", peak.core_celsius}, {"junction", peak.hotspot_celsius}, {"memory", peak.memory_celsius}})
    metrics.add("gpu_temperature_celsius", "The highest reading in the run.", labels + "," + label("sensor", sensor),
                celsius);
  for (const auto& [counter, help] : kCounterHelp)
    metrics.add(std::string("gpu_") + counter, help, labels, count_in(health.counters, counter));
  for (const KindRow& row : kFindingKinds) {
    if (const auto count = std::ranges::count(trial.findings, row.kind, &Finding::kind); count > 0)
      metrics.add("gpu_findings", "The problems of each kind that were found.",
                  labels + "," + label("kind", name_of(row.kind)), count);
  }
}

}  // namespace

std::string result_prometheus(const Result& result) {
  Metrics metrics;
  // So that the files of different suites can lie in one folder.
  const std::string suite = label("suite", result.run.suite_name);
  const auto cards = worst_trials(result);
  metrics.add_verdict("verdict", "1 for the run's verdict, and 0 for the others.", suite, result.verdict);
  metrics.add("end_timestamp_seconds", "When the run ended, in Unix time.", suite, end_time_of(result));
  metrics.add("duration_seconds", "How long the run took.", suite, result.seconds);
  metrics.add("gpus", "The GPUs in the run.", suite, cards.size());
  if (const auto& count = result.gpu_count)
    metrics.add("missing_gpus", "How many fewer GPUs were found than --expect-gpus.", suite,
                subtract_or_zero(count->expected, count->found));
  for (const TrialResult* card : cards)
    add_card_metrics(metrics, *card,
                     joined({suite, label("device", card->plan.card), label("pci", card->info.pci)}, ","));
  return metrics.text();
}

}  // namespace vramwalk
