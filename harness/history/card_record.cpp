#include "history/card_record.h"

#include <cmath>
#include <ranges>

#include "base/input_error.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/measurements.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// These keep a record small.
constexpr size_t kMostRates = 128;
constexpr size_t kMostFindings = 16;
constexpr size_t kMostProblemBytes = 300;

std::vector<std::string> places_of(const Finding& finding) {
  constexpr size_t kMostBits = 4;
  const Subject& subject = finding.subject;
  if (subject.unit) return {fmt::format("on multiprocessor {}", *subject.unit)};
  if (!subject.peer.empty()) return {"on " + describe_links_to({subject.peer})};
  const std::vector<u32> bits = finding.errors ? finding.errors->bits() : std::vector<u32>();
  if (bits.empty() || bits.size() > kMostBits) return {""};
  return transformed(bits, [](u32 bit) { return fmt::format("in bit {}", bit); });
}

std::vector<RecordedFinding> recorded_findings(const TrialResult& trial) {
  std::vector<RecordedFinding> findings;
  for (const Verdict verdict : {Verdict::fail, Verdict::degraded}) {
    for (const Finding& finding : trial.findings) {
      if (finding.verdict != verdict) continue;
      for (const std::string& place : places_of(finding)) {
        if (findings.size() < kMostFindings) add_once(findings, {finding.kind, verdict, place});
      }
    }
  }
  return findings;
}

// Counting errors takes time, another program takes its share, and in `watch` the user moves the clock.
bool has_telling_rates(const TrialResult& trial) {
  return !is_worse(trial.verdict, Verdict::degraded) && !trial.is_shared() && !trial.plan.job.options.until_stopped;
}

void add_rates(const TrialResult& trial, CardRecord& record) {
  std::vector<Measurement> all = measurements_of(trial);
  // The typical rate stands for the speed map, and a health check has it too.
  std::erase_if(all, [](const Measurement& each) { return each.name == "speed-map" || is_timed_by_host(each.name); });
  if (trial.memory.typical_gbps) all.insert(all.begin(), {kMemoryRate, *trial.memory.typical_gbps});
  for (const Measurement& each : all | std::views::take(kMostRates)) {
    constexpr double kSteps = 1000;
    if (const double value = std::round(each.value * kSteps) / kSteps; value > 0)
      record.rates[each.unit][each.title()] = value;
    if (const double noise = std::round(each.noise.value_or(0) * kSteps) / kSteps; noise > 0.005)
      record.noise[each.title()] = noise;
  }
}

std::map<std::string, std::string> whole_set_up(const Result& result, const TrialResult& trial) {
  if (result.is_of_benchmarks()) {
    const auto& context = result.context;
    std::map<std::string, std::string> set_up{{"driver", context.at("kernel_driver")},
                                              {"runtime", context.at("driver")},
                                              {"VBIOS", context.at("vbios")},
                                              {"vramwalk", context.at("vramwalk")}};
    std::erase_if(set_up, [](const auto& item) { return item.second.empty(); });
    return set_up;
  }
  std::map<std::string, std::string> set_up = set_up_of(trial);
  set_up.merge(settings_of(trial));
  set_up["slot"] = trimmed(result.run.host + " " + trial.info.pci);
  set_up["vramwalk"] = result.run.version;
  if (const auto mhz = trial.telemetry.under_load.memory_mhz) set_up["memory clock"] = format_mhz(*mhz);
  return set_up;
}

CardRecord record_of(const Result& result, const TrialResult& trial) {
  const DeviceInfo& info = trial.info;
  CardRecord record{.seconds = result.seconds,
                    .host = result.run.host,
                    .id = info.id(),
                    .name = info.name,
                    .pci = info.pci,
                    .uuid = info.has_own_uuid() ? std::string(info.uuid) : "",
                    .serial = trial.telemetry.health.serial,
                    .suite = result.is_of_benchmarks() ? result.run.suite_name : trial.plan.suite_name,
                    .conditions = std::string(trimmed(info.backend + (trial.memory_twin ? "+vulkan " : " ") +
                                                      describe_environment(trial.plan.job.environment))),
                    .tested_bytes = trial.memory.tested_bytes,
                    .load = fmt::format("{} {:g}", trial.tests.size(), trial.asked.seconds.value_or(0)),
                    .verdict = trial.verdict,
                    .set_up = whole_set_up(result, trial),
                    .counters = trial.telemetry.health.counters,
                    .findings = recorded_findings(trial)};
  if (trial.verdict == Verdict::incomplete)
    record.problem = (trial.problems.empty() ? trial.summary : trial.problems.front()).substr(0, kMostProblemBytes);
  if (trial.passive) record.suite = kPassiveSuite;
  if (has_telling_rates(trial)) add_rates(trial, record);
  if (has_telling_rates(trial) || trial.passive) record.celsius = trial.telemetry.peak.celsius();
  return record;
}

}  // namespace

std::vector<CardRecord> records_of(const Result& result) {
  const auto time = parse_time(result.run.time);
  if (!time) throw InputError("it does not say when it was made");
  std::vector<CardRecord> records;
  for (const TrialResult& trial : result.trials) {
    if (!trial.counts) continue;
    CardRecord record = record_of(result, trial);
    record.time = *time;
    record.trial = static_cast<u64>(std::ranges::count_if(records, [&](const CardRecord& earlier) {
      return earlier.id == record.id || (!record.uuid.empty() && earlier.uuid == record.uuid);
    }));
    records.push_back(std::move(record));
  }
  if (records.empty() || !result.problems.empty() || result.lacks_gpus()) {
    const std::string problem =
        result.lacks_gpus() || result.problems.empty() ? result.summary : result.problems.front();
    records.push_back({.time = *time,
                       .seconds = result.seconds,
                       .host = result.run.host,
                       .suite = result.run.suite_name,
                       .verdict = result.lacks_gpus() ? Verdict::fail : Verdict::incomplete,
                       .problem = problem.substr(0, std::min(kMostProblemBytes, problem.find_last_not_of('.') + 1))});
  }
  return records;
}

}  // namespace vramwalk
