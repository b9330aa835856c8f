#include "probes/catalogue.h"

#include <fmt/core.h>

#include "core/text.h"

namespace vramwalk {
namespace {

struct Entry {
  std::string name;
  Probe (*make)(const Settings&);
  std::vector<std::string> keys;
};

std::vector<Entry> catalogue() {
  return {
      {"march", make_march, {"elements"}},
      {"speed-map", make_speed_map, {}},
      {"rates", make_rates, {}},
  };
}

Probe make_probe(std::string_view origin, const TestSpec& spec) {
  const std::vector<Entry> entries = catalogue();
  const auto entry = std::ranges::find(entries, spec.probe.value, &Entry::name);
  if (entry == entries.end()) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    refuse_suite_line(origin, spec.probe.line,
                      fmt::format("unknown probe '{}'; {}", spec.probe.value, suggestion(spec.probe.value, names)));
  }
  std::vector<std::string> keys = entry->keys;
  keys.insert(keys.end(), {"name", "probe"});
  for (const auto& [key, setting] : spec.settings) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    refuse_suite_line(origin, setting.line,
                      fmt::format("unknown key '{}' for {}; {}", key, entry->name, suggestion(key, keys)));
  }
  return entry->make(Settings(origin, spec));
}

}  // namespace

std::vector<PlannedTest> plan_tests(const Suite& suite) {
  std::vector<PlannedTest> tests{{kSelfCheckName, make_self_check()}};
  for (const TestSpec& spec : suite.tests) tests.push_back({spec.name, make_probe(suite.origin, spec)});
  return tests;
}

}  // namespace vramwalk
