#include "core/wire.h"

#include <nlohmann/json.hpp>

#include <array>

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

namespace vramwalk {

using nlohmann::json;

// These names are the journal's format. A field that a line lacks takes its default, so fields can be added.
// NOLINTBEGIN(misc-use-internal-linkage, modernize-avoid-c-arrays, modernize-type-traits, misc-const-correctness)
#define VRAMWALK_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT
NLOHMANN_JSON_SERIALIZE_ENUM(MemoryKind, {{MemoryKind::discrete, "discrete"},
                                          {MemoryKind::integrated, "integrated"},
                                          {MemoryKind::host, "host"},
                                          {MemoryKind::software, "software"}})
NLOHMANN_JSON_SERIALIZE_ENUM(ImageChoice, {{ImageChoice::automatic, "auto"},
                                           {ImageChoice::machine_code, "machine-code"},
                                           {ImageChoice::ptx, "ptx"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Signature, {{Signature::unknown, "unknown"},
                                         {Signature::stuck, "stuck"},
                                         {Signature::disturbed, "disturbed"},
                                         {Signature::transient, "transient"},
                                         {Signature::alias, "alias"},
                                         {Signature::retention, "retention"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Ending, {{Ending::exited, "exited"},
                                      {Ending::aborted, "aborted"},
                                      {Ending::crashed, "crashed"},
                                      {Ending::killed, "killed"},
                                      {Ending::hung, "hung"},
                                      {Ending::silent, "silent"},
                                      {Ending::stopped, "stopped"}})
NLOHMANN_JSON_SERIALIZE_ENUM(SizeOutcome, {{SizeOutcome::unfinished, "unfinished"},
                                           {SizeOutcome::right, "right"},
                                           {SizeOutcome::slow, "slow"},
                                           {SizeOutcome::failed, "failed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Purpose, {{Purpose::asked, "asked"},
                                       {Purpose::exploring, "exploring"},
                                       {Purpose::control, "control"},
                                       {Purpose::fallback, "fallback"},
                                       {Purpose::second_opinion, "second-opinion"}})
VRAMWALK_FIELDS(Range, begin, end)
VRAMWALK_FIELDS(Size, bytes, share)
VRAMWALK_FIELDS(Moment, seconds, celsius)
VRAMWALK_FIELDS(Sensors, core_celsius, hotspot_celsius, memory_celsius, watts, core_mhz, memory_mhz, throttle,
                other_processes, link_generation)
VRAMWALK_FIELDS(Health, driver, vbios, serial, link_generation, link_width, full_link_width, power_limit_watts,
                counters, full_link_generation, ecc_enabled, alarms)
VRAMWALK_FIELDS(Sample, offset, expected, read, reread)
VRAMWALK_FIELDS(BadRange, range, errors, bit_errors, signature, scattered, alias_distance, samples, positions, test,
                round, first_seen)
VRAMWALK_FIELDS(DeviceInfo, backend, ordinal, name, pci, uuid, target, driver, kind, memory_bytes, cache_bytes,
                compute_units, display, link_gbps, chip, vendor, launch_limit_bytes, allocation_limit_bytes, core_khz,
                memory_khz, bus_bits, peak_gbps, ecc, carve_out_bytes, in_carve_out, partitioned, nodes, under_mps,
                under_wsl, holds_page_cache)
VRAMWALK_FIELDS(SuiteSource, origin, text)
VRAMWALK_FIELDS(RunOptions, size, range, duration, seed, hang_timeout, setup_timeout, min_coverage, max_celsius,
                fail_fast, image, shape, only_tests, settings)
VRAMWALK_FIELDS(Leg, range, descending)
VRAMWALK_FIELDS(Recovery, scout, suspect, avoid, finished_tests, elapsed_seconds, log_position)
VRAMWALK_FIELDS(Variable, name, value)
VRAMWALK_FIELDS(Job, device, suite, options, host_memory_users, recovery, environment, purpose, examines)
VRAMWALK_FIELDS(Evidence, line, text, meaning)
VRAMWALK_FIELDS(Cause, cause, gpu, weight, title, line_count, lines, evidence, cannot_prove, next_step, suite)
VRAMWALK_FIELDS(Explanation, lines_read, causes, facts)
VRAMWALK_FIELDS(HostLimit, name, limit_bytes, room_bytes)
VRAMWALK_FIELDS(LatencyBin, range, nanoseconds)
VRAMWALK_FIELDS(SizeStep, bytes, outcome, gbps, in_cache)
VRAMWALK_FIELDS(SpeedBin, range, gbps, share, slow)
VRAMWALK_FIELDS(Rate, name, gbps, noise)
VRAMWALK_FIELDS(RunStarted, format, version, time, suite_name, seed, host)
VRAMWALK_FIELDS(Miscalculated, launches, test, round, first_seen)
VRAMWALK_FIELDS(LoadMeasured, gbps)
VRAMWALK_FIELDS(SensorsRead, sensors)
VRAMWALK_FIELDS(HealthRead, health, log_position, is_last)
VRAMWALK_FIELDS(DriverReported, text, meaning, cause, weight, action, verdict)
VRAMWALK_FIELDS(TrialPlanned, job, card, suite_name, tests, duration, if_clean, twin, may_fall_back,
                wants_second_opinion, rules_revision)
VRAMWALK_FIELDS(TestSkipped, test, reason)
VRAMWALK_FIELDS(LogExplained, explanation)
VRAMWALK_FIELDS(Note, message)
VRAMWALK_FIELDS(HostLimitsRead, limits)
VRAMWALK_FIELDS(HostLimitReached, message)
VRAMWALK_FIELDS(MissingBackend, backend, cause, reason, remedy)
VRAMWALK_FIELDS(DeviceFound, info)
VRAMWALK_FIELDS(ArenaTaken, image, free_bytes, headroom_bytes, arena_bytes, range)
VRAMWALK_FIELDS(TestStarted, test)
VRAMWALK_FIELDS(TestFinished, test, seconds, device_seconds, moved_bytes)
VRAMWALK_FIELDS(Progress, test, step, in_flight, round, done, moved_bytes, tested, scouted, launch_shape, spilled_bytes)
VRAMWALK_FIELDS(ErrorsFound, ranges)
VRAMWALK_FIELDS(CountersCorrupted, errors)
VRAMWALK_FIELDS(SpeedsMeasured, bins)
VRAMWALK_FIELDS(RatesMeasured, rates)
VRAMWALK_FIELDS(LatenciesMeasured, bins)
VRAMWALK_FIELDS(SizeTried, step, largest_bytes)
VRAMWALK_FIELDS(WorkerRestarted, recovery)
VRAMWALK_FIELDS(Problem, message, blocks_fallback)
VRAMWALK_FIELDS(DeviceFailed, message, timed_out, by_ecc)
VRAMWALK_FIELDS(WorkerEnded, ending, message, output, bus_error)
VRAMWALK_FIELDS(RunEnded, stopped_by)
#undef VRAMWALK_FIELDS

template <class Signal>
  requires std::is_empty_v<Signal>
void to_json(json& out, const Signal& /*event*/) {
  out = json::object();
}
template <class Signal>
  requires std::is_empty_v<Signal>
void from_json(const json& /*in*/, Signal& /*event*/) {}
// NOLINTEND(misc-use-internal-linkage, modernize-avoid-c-arrays, modernize-type-traits, misc-const-correctness)

namespace {

struct EventKind {
  std::string_view name;
  bool (*holds)(const Event&);
  Event (*read)(const json&);
};

template <class Alternative>
constexpr EventKind kind(std::string_view name) {
  return {name, [](const Event& event) { return std::holds_alternative<Alternative>(event); },
          [](const json& in) { return Event(in.get<Alternative>()); }};
}

constexpr std::array kEventKinds{
    kind<RunStarted>("run-started"),
    kind<LogExplained>("log-explained"),
    kind<Note>("note"),
    kind<TrialPlanned>("trial-planned"),
    kind<TrialStarted>("trial-started"),
    kind<KernelsLoaded>("kernels-loaded"),
    kind<HostLimitsRead>("host-limits-read"),
    kind<HostLimitReached>("host-limit-reached"),
    kind<MissingBackend>("backend-missing"),
    kind<DeviceFound>("device-found"),
    kind<ArenaTaken>("arena-taken"),
    kind<TestStarted>("test-started"),
    kind<TestFinished>("test-finished"),
    kind<TestSkipped>("test-skipped"),
    kind<Progress>("progress"),
    kind<ErrorsFound>("errors-found"),
    kind<CountersCorrupted>("counters-corrupted"),
    kind<SpeedsMeasured>("speeds-measured"),
    kind<RatesMeasured>("rates-measured"),
    kind<LatenciesMeasured>("latencies-measured"),
    kind<SizeTried>("size-tried"),
    kind<Miscalculated>("miscalculated"),
    kind<LoadMeasured>("load-measured"),
    kind<SensorsRead>("sensors-read"),
    kind<HealthRead>("health-read"),
    kind<DriverReported>("driver-reported"),
    kind<Examining>("examining"),
    kind<Problem>("problem"),
    kind<DeviceFailed>("device-failed"),
    kind<WorkerFinished>("worker-finished"),
    kind<WorkerEnded>("worker-ended"),
    kind<WorkerRestarted>("worker-restarted"),
    kind<RunEnded>("run-ended"),
};
static_assert(kEventKinds.size() == std::variant_size_v<Event>);

std::string one_line(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string encode(const Record& record) {
  json out = std::visit([](const auto& event) { return json(event); }, record.event);
  out["event"] =
      std::ranges::find_if(kEventKinds, [&](const EventKind& each) { return each.holds(record.event); })->name;
  out["at"] = record.seconds;
  if (!record.device.empty()) out["device"] = record.device;
  return one_line(out);
}

std::string encode(const Job& job) { return one_line(job); }

std::optional<Record> decode_record(std::string_view line) {
  try {
    const json in = json::parse(line);
    const auto* const found = std::ranges::find(kEventKinds, in.at("event").get<std::string>(), &EventKind::name);
    if (found == kEventKinds.end()) return std::nullopt;
    return Record{in.at("at").get<double>(), in.value("device", ""), found->read(in)};
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

std::optional<Job> decode_job(std::string_view line) {
  try {
    return json::parse(line).get<Job>();
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

Record with_texts_rewritten(
    const Record& record, const std::function<std::string(std::string_view field, const std::string& text)>& rewrite) {
  json whole = json::parse(encode(record));
  for (std::vector<json*> open{&whole}; !open.empty();) {
    json& node = *open.back();
    open.pop_back();
    for (const auto& item : node.items()) {
      if (item.value().is_string()) item.value() = rewrite(item.key(), item.value());
      if (item.value().is_structured()) open.push_back(&item.value());
    }
  }
  return decode_record(one_line(whole)).value_or(record);
}

}  // namespace vramwalk
