// The result of one trial: one suite on one device in one environment.
#pragma once

#include <fmt/core.h>

#include "model/clock_table.h"
#include "model/coverage.h"
#include "model/events/supervisor.h"
#include "model/events/worker.h"

namespace vramwalk {

// How far a test got.
VRAMWALK_ENUM(TestStatus, not_run, unfinished, finished, skipped)

// One test of a trial, summed over all rounds.
struct TestResult {
  TestStatus status = TestStatus::not_run;
  TestFinished totals;
  std::string reason{};  // for skipping it
};
VRAMWALK_FIELDS(TestResult, status, totals, reason)

// How far a trial got, or what ended it.
VRAMWALK_ENUM(TrialOutcome, not_run, absent, not_loaded, unfinished, crashed, hung, faulted, wrong_data, passed)

// Whether the driver showed the device to a worker.
inline bool has_appeared(TrialOutcome outcome) {
  return outcome != TrialOutcome::not_run && outcome != TrialOutcome::absent;
}

// What the memory probes took, tested and mapped.
struct MemoryResult {
  std::optional<ArenaTaken> arena;
  std::vector<Range> tested;
  u64 spilled_bytes = 0;     // that the driver moved to the host
  u64 tested_bytes = 0;      // less than `tested` holds, where spilled memory lies somewhere in it
  std::string launch_shape;  // empty where no kernel was launched
  std::vector<SpeedBin> speeds;
  std::optional<double> typical_gbps;
  std::vector<LatencyBin> latencies;
  GridCells grid;
  u64 largest_buffer_bytes = 0;
  std::vector<CurvePoint> curve;
  std::vector<CurvePoint> levels;
  std::vector<StridePoint> strides;
  std::optional<u64> real_capacity_bytes;
  std::vector<HostLimit> host_limits;
  u64 checked_bytes = 0;               // compared word by word, over all passes
  std::vector<ErrorsSampled> sampled;  // for --samples
};
VRAMWALK_FIELDS(MemoryResult, arena, tested, spilled_bytes, tested_bytes, launch_shape, speeds, typical_gbps, latencies,
                grid, largest_buffer_bytes, curve, levels, strides, real_capacity_bytes, host_limits, checked_bytes,
                sampled)

// What the card said about itself.
struct TelemetryResult {
  Health health;  // as last read
  Counters counters_before;
  std::vector<TimePoint> timeline;
  Sensors peak;
  Sensors under_load;  // the same, without the readings from before the first test
  ClockTable clocks;
  std::optional<bool> ecc_enabled;
  std::optional<u64> log_position;  // up to which the system's log was read; nothing where it cannot be
  Sensors peer_peak;                // of the second card of a pair, until that is shared out
};
VRAMWALK_FIELDS(TelemetryResult, health, counters_before, timeline, peak, under_load, clocks, ecc_enabled, log_position,
                peer_peak)

// The Vulkan device through which a card's memory was tested, while its chip was through CUDA or HIP.
struct MemoryTwin {
  std::string id;
  std::string driver;
};
VRAMWALK_FIELDS(MemoryTwin, id, driver)

// What a trial did and found, and its verdict.
struct TrialResult {
  DeviceInfo info;
  TrialPlanned plan;
  TrialOutcome outcome = TrialOutcome::not_run;
  bool loaded = false;        // the kernels
  bool has_finished = false;  // its last worker came to the end of its tests
  bool counts = true;         // towards the run's verdict
  Verdict verdict = Verdict::incomplete;
  std::string summary;  // a clause that starts with the device's name
  std::vector<TestResult> tests;
  u64 rounds = 0;
  u64 restarts = 0;
  u64 moved_bytes = 0;
  Coverage asked;
  Coverage proved;
  std::vector<Finding> findings;
  std::vector<std::string> clues;  // what the findings have in common
  std::vector<Measurement> measurements;
  std::vector<std::string> problems;
  std::vector<std::string> notes;
  std::string driver_output;  // where the worker ended badly
  MemoryResult memory;
  TelemetryResult telemetry;
  std::optional<std::vector<u32>> tested_units;  // on which every test of the chip ran; nothing without such tests
  std::optional<PassiveReason> passive;          // why no test was run
  std::optional<MemoryTwin> memory_twin;

  [[nodiscard]] bool uses_vulkan() const { return info.backend == "vulkan" || memory_twin; }
  [[nodiscard]] bool has(FindingKind kind) const { return includes(findings, kind, &Finding::kind); }
  // Both ends of a bad link have its finding. Whether this trial has the one that goes with `finding` of `other`.
  [[nodiscard]] bool has_other_end_of(const Finding& finding, const TrialResult& other) const {
    return finding.subject.peer == info.id() && std::ranges::any_of(findings, [&](const Finding& own) {
             return own.kind == finding.kind && own.subject.peer == other.info.id();
           });
  }
  [[nodiscard]] bool is_shared() const { return telemetry.peak.other_processes > 0U || info.under_mps; }
  [[nodiscard]] bool passed_self_check() const {
    return !tests.empty() && tests.front().status == TestStatus::finished;
  }
  [[nodiscard]] bool lacks_ecc_counts() const {
    const Health& health = telemetry.health;
    return telemetry.ecc_enabled == true && !health.counters.contains(counters::kUncorrected) &&
           !health.counters.contains(counters::kLifetimeUncorrected);
  }
};
VRAMWALK_FIELDS(TrialResult, info, plan, outcome, loaded, has_finished, counts, verdict, summary, tests, rounds,
                restarts, moved_bytes, asked, proved, findings, clues, measurements, problems, notes, driver_output,
                memory, telemetry, tested_units, passive, memory_twin)

// The driver, the VBIOS and the link, where they are known.
inline std::map<std::string, std::string> set_up_of(const TrialResult& trial) {
  const Health& health = trial.telemetry.health;
  std::map<std::string, std::string> set_up{
      {"driver", health.driver},
      {"runtime", trial.memory_twin ? trial.memory_twin->driver : trial.info.driver},
      {"VBIOS", health.vbios},
      {"link", describe_link(health)}};
  std::erase_if(set_up, [](const auto& item) { return item.second.empty(); });
  return set_up;
}

// What an administrator can set on the card, where it is known.
inline std::map<std::string, std::string> settings_of(const TrialResult& trial) {
  std::map<std::string, std::string> settings;
  if (const auto watts = trial.telemetry.health.power_limit_watts)
    settings["power limit"] = fmt::format("{:.0f} W", *watts);
  if (const auto is_on = trial.telemetry.ecc_enabled) settings["ECC"] = *is_on ? "on" : "off";
  return settings;
}

}  // namespace vramwalk
