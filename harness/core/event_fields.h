// The fields of every event, and of all that events hold. Their names are the journal's format.
#pragma once

#include "core/event.h"
#include "core/fields.h"

namespace vramwalk {

// clang-format off
#define VRAMWALK_EVENT_FIELDS(X) \
  X(Range, begin, end) \
  X(Size, bytes, share) \
  X(Moment, seconds, celsius) \
  X(Sensors, core_celsius, hotspot_celsius, memory_celsius, watts, core_mhz, memory_mhz, throttle, \
    other_processes, link_generation) \
  X(Health, driver, vbios, serial, link_generation, link_width, full_link_width, power_limit_watts, counters, \
    full_link_generation, ecc_enabled, alarms) \
  X(Sample, offset, expected, read, reread) \
  X(BadRange, range, errors, bit_errors, signature, scattered, alias_distance, samples, positions, test, round, \
    first_seen) \
  X(DeviceInfo, backend, ordinal, name, pci, uuid, target, driver, kind, memory_bytes, cache_bytes, \
    compute_units, display, link_gbps, chip, vendor, launch_limit_bytes, allocation_limit_bytes, core_khz, \
    memory_khz, bus_bits, peak_gbps, ecc, carve_out_bytes, in_carve_out, partitioned, nodes, under_mps, under_wsl, \
    holds_page_cache) \
  X(SuiteSource, origin, text) \
  X(RunOptions, size, range, duration, seed, hang_timeout, setup_timeout, min_coverage, max_celsius, fail_fast, \
    image, shape, only_tests, settings, min_coverage_given) \
  X(Leg, range, descending) \
  X(Recovery, scout, suspect, avoid, finished_tests, elapsed_seconds, log_position, round) \
  X(Variable, name, value) \
  X(Job, device, suite, options, host_memory_users, recovery, environment, purpose, examines) \
  X(Evidence, line, text, meaning) \
  X(Cause, cause, gpu, weight, title, line_count, lines, evidence, cannot_prove, next_step, suite) \
  X(Explanation, lines_read, causes, facts) \
  X(HostLimit, name, limit_bytes, room_bytes) \
  X(LatencyBin, range, nanoseconds) \
  X(SizeStep, bytes, outcome, gbps, in_cache) \
  X(SpeedBin, range, gbps, share, slow) \
  X(Rate, name, gbps, noise) \
  X(RunStarted, format, version, time, suite_name, seed, host) \
  X(Miscalculated, launches, test, round, first_seen) \
  X(LoadMeasured, gbps) \
  X(SensorsRead, sensors) \
  X(HealthRead, health, log_position, is_last) \
  X(DriverReported, text, meaning, cause, weight, action, verdict) \
  X(TrialPlanned, job, card, suite_name, tests, duration, if_clean, twin, may_fall_back, wants_second_opinion, \
    rules_revision, checks) \
  X(TestSkipped, test, reason) \
  X(LogExplained, explanation) \
  X(Note, message) \
  X(HostLimitsRead, limits) \
  X(HostLimitReached, message) \
  X(MissingBackend, backend, cause, reason, remedy) \
  X(DeviceFound, info) \
  X(ArenaTaken, image, free_bytes, headroom_bytes, arena_bytes, range) \
  X(TestStarted, test) \
  X(TestFinished, test, seconds, device_seconds, moved_bytes, runs) \
  X(Progress, test, step, in_flight, round, done, moved_bytes, tested, scouted, launch_shape, spilled_bytes, \
    in_both_polarities, seconds) \
  X(ErrorsFound, ranges) \
  X(CountersCorrupted, errors) \
  X(SpeedsMeasured, bins) \
  X(RatesMeasured, rates) \
  X(LatenciesMeasured, bins) \
  X(SizeTried, step, largest_bytes) \
  X(WorkerRestarted, recovery) \
  X(Problem, message, blocks_fallback) \
  X(DeviceFailed, message, timed_out, by_ecc) \
  X(WorkerEnded, ending, message, output, bus_error) \
  X(RunEnded, stopped_by)
// clang-format on

VRAMWALK_EVENT_FIELDS(VRAMWALK_FIELDS)

}  // namespace vramwalk
