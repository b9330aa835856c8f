#include "model/suite.h"

#include <set>

#include "base/input_error.h"
#include "base/path.h"
#include "base/text.h"
#include "base/toml.h"
#include "base/units.h"

namespace vramwalk {
namespace {

u32 line_of(const toml::node& node) { return node.source().begin.line; }

Setting read_setting(std::string_view origin, std::string_view key, const toml::node& node) {
  if (const auto* text = node.as_string()) return {text->get(), line_of(node)};
  if (const auto* number = node.as_integer()) return {std::to_string(number->get()), line_of(node)};
  refuse_suite_line(origin, line_of(node), fmt::format("'{}' must be a quoted string or a whole number", key));
}

bool read_switch(std::string_view origin, std::string_view key, const toml::node& node) {
  if (const auto* value = node.as_boolean()) return value->get();
  refuse_suite_line(origin, line_of(node), fmt::format("'{}' must be true or false, without quotes", key));
}

TestSpec read_test(std::string_view origin, const toml::table& table) {
  TestSpec test;
  for (const auto& [key, node] : table) {
    if (key != kRepeatKey) {
      test.settings.emplace(key.str(), read_setting(origin, key.str(), node));
    } else {
      test.repeat = read_switch(origin, key.str(), node);
    }
  }
  auto probe = test.settings.extract("probe");
  if (probe.empty()) refuse_suite_line(origin, line_of(table), "this test has no 'probe' key");
  test.probe = probe.mapped();
  const auto name = test.settings.extract("name");
  test.name = name.empty() || name.mapped().value.empty() ? test.probe.value : name.mapped().value;
  return test;
}

std::vector<TestSpec> read_tests(std::string_view origin, const toml::node& node) {
  if (!node.is_array_of_tables()) refuse_suite_line(origin, line_of(node), "write each test as a [[test]] table");
  if (node.as_array()->size() > kMaxSuiteTests)
    refuse_suite_line(origin, line_of(node), fmt::format("a suite has at most {} tests", kMaxSuiteTests));
  std::vector<TestSpec> tests;
  std::set<std::string> taken{kSelfCheckName, kNarrowingName};
  for (const toml::node& table : *node.as_array()) {
    TestSpec test = read_test(origin, *table.as_table());
    const std::string wanted = test.name;
    for (int number = 2; !taken.insert(test.name).second; ++number) test.name = fmt::format("{}-{}", wanted, number);
    tests.push_back(std::move(test));
  }
  return tests;
}

toml::table read_toml(const SuiteSource& source) {
  if (source.text.find('\0') != std::string::npos)
    throw InputError(fmt::format(
        "{}: this file is binary, or UTF-16 without a byte order mark; save the suite as UTF-8", source.origin));
  if (std::ranges::count(source.text, '.') > kMaxSuiteDots)
    throw InputError(fmt::format("{}: it has more dots than the limit of {}", source.origin, kMaxSuiteDots));
  try {
    return toml::parse(source.text);
  } catch (const toml::parse_error& error) {
    refuse_suite_line(source.origin, error.source().begin.line, fmt::format("not valid TOML: {}", error.description()));
  }
}

}  // namespace

void refuse_suite_line(std::string_view origin, u32 line, std::string_view why) {
  throw InputError(line == 0 ? fmt::format("--set: {}", why) : fmt::format("{}:{}: {}", origin, line, why));
}

Suite parse_suite(const SuiteSource& source) {
  Suite suite;
  suite.origin = source.origin;
  suite.name = Path(source.origin).stem().string();
  for (const auto& [key, node] : read_toml(source)) {
    if (key == "test") {
      suite.tests = read_tests(suite.origin, node);
    } else if (key == "name") {
      suite.name = read_setting(suite.origin, key, node).value;
    } else if (key == "description") {
      suite.description = read_setting(suite.origin, key, node).value;
    } else if (key == "if_clean") {
      suite.if_clean = read_setting(suite.origin, key, node).value;
    } else if (key == "fit_duration") {
      suite.fits_duration = read_switch(suite.origin, key, node);
    } else if (key == "try_overrides") {
      suite.tries_overrides = read_switch(suite.origin, key, node);
    } else if (key == "tune_shape") {
      suite.tunes_shape = read_switch(suite.origin, key, node);
    } else if (key == "full_clock") {
      suite.wants_full_clock = read_switch(suite.origin, key, node);
    } else if (key == "keep_api") {
      suite.keeps_api = read_switch(suite.origin, key, node);
    } else if (key == "duration") {
      const Setting duration = read_setting(suite.origin, key, node);
      try {
        suite.duration = parse_seconds(duration.value);
      } catch (const InputError& error) {
        refuse_suite_line(suite.origin, duration.line, fmt::format("duration: {}", error.what()));
      }
    } else {
      const std::string hint = suggestion(key, {"name", "description", "duration", "fit_duration", "full_clock",
                                                "if_clean", "keep_api", "try_overrides", "tune_shape", "test"});
      refuse_suite_line(suite.origin, line_of(node), fmt::format("unknown key '{}'; {}", key.str(), hint));
    }
  }
  if (suite.tests.empty()) throw InputError(fmt::format("{}: the suite has no [[test]]", suite.origin));
  return suite;
}

}  // namespace vramwalk
