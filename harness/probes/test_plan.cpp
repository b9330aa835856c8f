#include "probes/test_plan.h"

#include <set>

#include "base/text.h"
#include "probes/catalogue.h"

namespace vramwalk {
namespace {

struct Entry {
  std::string name;
  Probe (*make)(const Settings&);
  Needs needs;
  std::vector<std::string> keys;
};

std::vector<Entry> catalogue() {
#define VRAMWALK_ROW(name, make, needs, ...) {name, make, needs, {__VA_ARGS__}},
  return {VRAMWALK_PROBES(VRAMWALK_ROW)};
#undef VRAMWALK_ROW
}

bool repeats(const TestSpec& spec, const RunOptions& options) {
  const auto set = options.settings.find(kRepeatKey);
  if (set == options.settings.end()) return spec.repeat;
  if (set->second != "true" && set->second != "false")
    throw InputError(fmt::format("--set: '{}' must be true or false, and not '{}'", kRepeatKey, set->second));
  return set->second == "true";
}

// `taken` gains the keys that this probe takes.
PlannedTest plan_test(std::string_view origin, TestSpec spec, const RunOptions& options, std::set<std::string>& taken) {
  const std::vector<Entry> entries = catalogue();
  const auto entry = std::ranges::find(entries, spec.probe.value, &Entry::name);
  if (entry == entries.end()) {
    const std::vector<std::string> names = transformed(entries, &Entry::name);
    refuse_suite_line(origin, spec.probe.line,
                      fmt::format("unknown probe '{}'; {}", spec.probe.value, suggestion(spec.probe.value, names)));
  }
  for (const std::string& key : entry->keys) {
    taken.insert(key);
    if (options.settings.contains(key)) spec.settings[key] = {options.settings.at(key)};
  }

  std::vector<std::string> keys = entry->keys;
  keys.insert(keys.end(), {"name", "probe", kRepeatKey});
  for (const auto& [key, setting] : spec.settings) {
    if (includes(keys, key)) continue;
    refuse_suite_line(origin, setting.line,
                      fmt::format("unknown key '{}' for {}; {}", key, entry->name, suggestion(key, keys)));
  }
  return {spec.name, entry->make(Settings(origin, spec)), repeats(spec, options), entry->needs};
}

}  // namespace

std::vector<PlannedTest> plan_tests(const Suite& suite, const RunOptions& options) {
  const std::vector<std::string>& only = options.only_tests;
  std::set<std::string> keys{kRepeatKey};
  std::vector<PlannedTest> tests{{kSelfCheckName, make_self_check()}};
  std::vector<std::string> names{kSelfCheckName};
  for (const TestSpec& spec : suite.tests) {
    PlannedTest test = plan_test(suite.origin, spec, options, keys);
    if (only.empty() || includes(only, spec.name)) tests.push_back(std::move(test));
    names.push_back(spec.name);
  }
  for (const std::string& name : only) {
    if (includes(names, name)) continue;
    throw InputError(fmt::format("--test: {} has no test '{}'; {}", suite.name, name, suggestion(name, names)));
  }
  for (const auto& [key, value] : options.settings) {
    if (keys.contains(key)) continue;
    throw InputError(fmt::format("--set: no test of {} takes '{}'; {}", suite.name, key,
                                 suggestion(key, {keys.begin(), keys.end()})));
  }
  if (tests.size() > 1 && std::none_of(tests.begin() + 1, tests.end(), std::mem_fn(&PlannedTest::tests_memory)))
    tests.erase(tests.begin());
  return tests;
}

}  // namespace vramwalk
