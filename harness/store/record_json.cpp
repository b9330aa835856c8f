#include "store/record_json.h"

#include "base/units.h"
#include "store/json_fields.h"
#include "store/json_limits.h"

namespace vramwalk {
namespace {

// A field that a line lacks takes its default, so fields can be added.
struct JournalFormat {
  static constexpr bool kRequiresFields = false;
};
using JournalFields = JsonFields<JournalFormat>;

// Format 1 has these in place of Found and Measured.
struct GbpsRate {
  std::string name;
  double gbps = 0;
  std::optional<double> noise;
};
VRAMWALK_FIELDS(GbpsRate, name, gbps, noise)

std::optional<Event> read_format_1_event(const std::string& name, const nlohmann::json& in) {
  if (name == "rates-measured") {
    std::vector<GbpsRate> rates;
    JournalFields::read(in.at("rates"), rates);
    Measured measured;
    for (const GbpsRate& rate : rates) measured.measurements.push_back({rate.name, rate.gbps, rate.noise});
    return measured;
  }
  if (name == "host-limit-reached") return Found{{.kind = FindingKind::host_limit, .message = in.at("message")}};
  if (name != "miscalculated") return std::nullopt;
  Finding finding{.kind = FindingKind::miscalculation,
                  .test = in.at("test"),
                  .message = "a checked computation came out wrong, from data that was stored right",
                  .count = in.at("launches").get<u64>(),
                  .round = in.at("round")};
  JournalFields::read(in.at("first_seen"), finding.first_seen);
  return Found{finding};
}

std::pair<const char*, Json> name_and_fields(Event event) {
  const auto* const measured = std::get_if<Measured>(&event);
  if (measured != nullptr && format_of(event) == kFirstFormat) {
    auto rates = transformed(measured->measurements,
                             [](const auto& each) { return GbpsRate{each.name, each.value, each.noise}; });
    return {"rates-measured", {{"rates", JournalFields::write(rates)}}};
  }
  return std::visit(
      []<class Type>(Type& each) {
        return std::pair(event_name(std::type_identity<Type>()), JournalFields::write(each));
      },
      event);
}

template <class... Alternatives>
bool read_event(const std::string& name, const nlohmann::json& in, std::variant<Alternatives...>& event) {
  return (... || (name == event_name(std::type_identity<Alternatives>()) &&
                  (JournalFields::read(in, event.template emplace<Alternatives>()), true)));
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
Event unknown_event(const nlohmann::json& in) {
  const std::string what = "the journal has an event of a newer vramwalk, '" + in.at("event").get<std::string>() + "'";
  if (in.value("ignorable", false)) return Note{"Skipped: " + what};
  return Problem{what + ", so it needs that version to be judged"};
}

}  // namespace

int format_of(const Event& event) {
  const auto* const measured = std::get_if<Measured>(&event);
  const auto* const planned = std::get_if<TrialPlanned>(&event);
  // Format 1 would put a failure down to an override, even on Windows.
  const auto has_idle_override = [](const Job& job) {
    return job.device.platform == Platform::windows && job.environment != without_overrides(job.environment);
  };
  const bool is_new =
      holds_any<Found, UnitsTested, PeerCountersRead, ErrorsSampled, StopConfirmed, GpusCounted, CheckedPassively>(
          event) ||
      (measured != nullptr && !std::ranges::all_of(measured->measurements, &Measurement::is_plain_gbps)) ||
      (planned != nullptr && (!planned->tests_memory || planned->job.options.is_health_check() ||
                              !planned->job.peers.empty() || has_idle_override(planned->job)));
  return is_new ? 2 : kFirstFormat;
}

std::string encode(const Record& record) {
  const auto [name, fields] = name_and_fields(record.event);
  Json out{{"at", record.seconds}};
  if (!record.device.empty()) out["device"] = record.device;
  out["event"] = name;
  out.update(fields);
  return json_text(out, -1);
}

std::string encode(Job job) { return json_text(JournalFields::write(job), -1); }

std::optional<Record> decode_record(std::string_view line) {
  if (broken_json_limit(line)) return std::nullopt;
  try {
    const auto in = nlohmann::json::parse(line);
    const std::string name = in.at("event");
    Record record{in.at("at"), in.value("device", ""), {}};
    if (const auto old = read_format_1_event(name, in)) {
      record.event = *old;
    } else if (!read_event(name, in, record.event)) {
      record = {record.seconds, "", unknown_event(in)};
    }
    return is_possible(record) ? std::optional(std::move(record)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::optional<Job> decode_job(std::string_view line) {
  try {
    Job job;
    JournalFields::read(nlohmann::json::parse(line), job);
    return job;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace vramwalk
