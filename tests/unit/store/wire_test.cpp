#include "store/record_json.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace vramwalk {
namespace {

// Gives every field a value of its own that is not its default, and every container an element.
void fill_fields(Event& event) {
  u32 next = 100;
  for_each_value(event, [&]<class Value>(Value& value) {
    ++next;
    if constexpr (std::is_base_of_v<std::string, Value>) {
      value = fmt::format("a\n\"é\xc2\x9b{}", next);
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = !value;
    } else if constexpr (std::is_enum_v<Value>) {
      value =
          static_cast<Value>(boost::mp11::mp_size<boost::describe::describe_enumerators<Value>>::value == 2 ? 1 : 2);
    } else if constexpr (std::is_floating_point_v<Value>) {
      value = next + 0.1;
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>((u64{1} << 40U) + next);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      value.try_emplace("key");
    } else if constexpr (requires { value.emplace_back(); }) {
      value.emplace_back();
    } else if constexpr (requires { value.has_value(); }) {
      value.emplace();
    }
  });
}

std::vector<std::string> leaves_of(Event event) {
  std::vector<std::string> leaves{std::to_string(event.index())};
  for_each_value(event, [&]<class Value>(const Value& value) {
    if constexpr (std::is_base_of_v<std::string, Value>) leaves.push_back(value);
    if constexpr (std::is_enum_v<Value>) leaves.push_back(std::to_string(static_cast<int>(value)));
    if constexpr (std::is_arithmetic_v<Value>) leaves.push_back(fmt::format("{}", value));
  });
  return leaves;
}

template <class... Alternatives>
std::vector<Event> one_of_each(const std::variant<Alternatives...>& /*any*/) {
  return {Alternatives{}...};
}

TEST(Wire, CarriesEveryFieldOfEveryEvent) {
  for (Event& event : one_of_each(Event{})) {
    const std::vector<std::string> defaults = leaves_of(event);
    fill_fields(event);
    const std::string line = encode(Record{1.5, "hip:0", event});
    const Record read = decode_record(line).value_or(Record{});
    EXPECT_EQ(leaves_of(read.event), leaves_of(event)) << line;
    EXPECT_EQ(std::pair(read.seconds, read.device), std::pair(1.5, std::string("hip:0")));
    EXPECT_EQ(line.find_first_of("\n\x9b"), line.size() - 1);
    EXPECT_TRUE(defaults.size() == 1 || defaults != leaves_of(event)) << line;
  }
}

TEST(Wire, CarriesTheExtremes) {
  BadRange bad = BadRange::of_word({70 * kGiB, 1, 3, 7});
  bad.alias_distance = -4096;
  RunStarted start;
  start.seed = ~u64{0};
  for (const Event& event : {Event(start), Event(ErrorsFound{{bad}})})
    EXPECT_EQ(leaves_of(decode_record(encode(Record{0, "", event})).value_or(Record{}).event), leaves_of(event));
  EXPECT_TRUE(decode_record(encode(Record{0, "", Problem{"\xff"}})));
}

}  // namespace
}  // namespace vramwalk
