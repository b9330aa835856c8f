#include "store/record_json.h"

#include "base/units.h"
#include "store/json_fields.h"
#include "store/json_limits.h"
#include "store/upgrade.h"

namespace vramwalk {
namespace {

// A field that a line lacks takes its default, so fields can be added.
struct JournalFormat {
  static constexpr bool kRequiresFields = false;
};
using JournalFields = JsonFields<JournalFormat>;

std::pair<const char*, Json> name_and_fields(Event event) {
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

}  // namespace

std::string encode(const Record& record) {
  const auto [name, fields] = name_and_fields(record.event);
  Json out{{"at", record.seconds}};
  if (!record.device.empty()) out["device"] = record.device;
  out["event"] = name;
  // A missing field reads as null does, and takes no room in a journal of many hours.
  for (const auto& [key, value] : fields.items()) {
    if (!value.is_null()) out[key] = value;
  }
  return json_text(out, -1);
}

std::string encode(Job job) { return json_text(JournalFields::write(job), -1); }

std::optional<Record> decode_record(std::string_view line) {
  if (broken_json_limit(line)) return std::nullopt;
  try {
    const auto in = upgraded_record(nlohmann::json::parse(line));
    Record record{in.at("at"), in.value("device", ""), {}};
    if (!read_event(in.at("event"), in, record.event)) return std::nullopt;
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
