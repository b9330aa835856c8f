#include "probes/catalogue.h"

#include <fmt/core.h>

#include <set>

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
      {"march", make_march, {"elements", "data", "value", "steps"}},
      {"pattern", make_pattern, {"elements", "data", "value", "steps"}},
      {"access", make_access, {"width", "order", "stride"}},
      {"copy", make_copy, {"by"}},
      {"atomics", make_atomics, {}},
      {"chase", make_chase, {"hops"}},
      {"retention", make_retention, {"wait"}},
      {"transfer", make_transfer, {"size"}},
      {"sizes", make_sizes, {}},
      {"boundary", make_boundary, {"at"}},
      {"working-set", make_working_set, {"buffers"}},
      {"allocation", make_allocation, {"style", "step"}},
      {"host-memory", make_host_memory, {"size"}},
      {"load", make_load, {"kind", "time"}},
      {"speed-map", make_speed_map, {}},
      {"rates", make_rates, {}},
  };
}

// `taken` gains the keys that this probe takes.
Probe make_probe(std::string_view origin, TestSpec spec, const RunOptions& options, std::set<std::string>& taken) {
  const std::vector<Entry> entries = catalogue();
  const auto entry = std::ranges::find(entries, spec.probe.value, &Entry::name);
  if (entry == entries.end()) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    refuse_suite_line(origin, spec.probe.line,
                      fmt::format("unknown probe '{}'; {}", spec.probe.value, suggestion(spec.probe.value, names)));
  }
  for (const std::string& key : entry->keys) {
    taken.insert(key);
    if (options.settings.contains(key)) spec.settings[key] = {options.settings.at(key)};
  }

  std::vector<std::string> keys = entry->keys;
  keys.insert(keys.end(), {"name", "probe", "repeat"});
  for (const auto& [key, setting] : spec.settings) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    refuse_suite_line(origin, setting.line,
                      fmt::format("unknown key '{}' for {}; {}", key, entry->name, suggestion(key, keys)));
  }
  return entry->make(Settings(origin, spec));
}

}  // namespace

std::vector<PlannedTest> plan_tests(const Suite& suite, const RunOptions& options) {
  const std::vector<std::string>& only = options.only_tests;
  std::set<std::string> keys;
  std::vector<PlannedTest> tests{{kSelfCheckName, make_self_check()}};
  std::vector<std::string> names{kSelfCheckName};
  for (const TestSpec& spec : suite.tests) {
    PlannedTest test{spec.name, make_probe(suite.origin, spec, options, keys), spec.repeat};
    if (only.empty() || std::ranges::find(only, spec.name) != only.end()) tests.push_back(std::move(test));
    names.push_back(spec.name);
  }
  for (const std::string& name : only) {
    if (std::ranges::find(names, name) != names.end()) continue;
    throw InputError(fmt::format("--test: {} has no test '{}'; {}", suite.name, name, suggestion(name, names)));
  }
  for (const auto& [key, value] : options.settings) {
    if (keys.contains(key)) continue;
    throw InputError(fmt::format("--set: no test of {} takes '{}'; {}", suite.name, key,
                                 suggestion(key, {keys.begin(), keys.end()})));
  }
  return tests;
}

}  // namespace vramwalk
