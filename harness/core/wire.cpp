#include "core/wire.h"

#include <nlohmann/json.hpp>

#include <array>

#include "core/event_fields.h"
#include "core/json_limits.h"
#include "core/text.h"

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
VRAMWALK_EVENT_FIELDS(NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT)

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

std::string one_line(const json& value) {
  return with_controls_escaped(value.dump(-1, ' ', false, json::error_handler_t::replace)) + "\n";
}

// The analysis counts on ranges and times being such as a run can have.
bool is_possible(Record& record) {
  const auto is_time = [](double seconds) { return seconds >= 0 && seconds <= 100 * kMaxSeconds; };
  bool possible = is_time(record.seconds);
  for_each_value(record.event, [&]<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, Range>)
      possible = possible && value.begin <= value.end && value.end <= kMaxSize;
    if constexpr (std::is_same_v<Value, Moment>) possible = possible && is_time(value.seconds);
  });
  return possible;
}

// An event that this version does not know may be a finding, unless its writer says that it is not.
Event unknown_event(const json& in) {
  const std::string what = "the journal has an event of a newer vramwalk, '" + in.at("event").get<std::string>() + "'";
  if (in.value("ignorable", false)) return Note{"Skipped: " + what};
  return Problem{what + ", so it needs that version to be judged"};
}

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
  if (broken_json_limit(line)) return std::nullopt;
  try {
    const json in = json::parse(line);
    const auto* const found = std::ranges::find(kEventKinds, in.at("event").get<std::string>(), &EventKind::name);
    Record record{in.at("at").get<double>(), "", found == kEventKinds.end() ? unknown_event(in) : found->read(in)};
    if (found != kEventKinds.end()) record.device = in.value("device", "");
    return is_possible(record) ? std::optional(std::move(record)) : std::nullopt;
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

}  // namespace vramwalk
