#include "report/run/maps.h"

#include "base/text.h"
#include "base/units.h"
#include "judge/summary.h"

namespace vramwalk {

Mark mark_of(const Finding& finding) {
  if (finding.slowness) return finding.slowness->expected ? kSlowByDesign : kSlow;
  return finding.symptom() == Symptom::stopped ? kStopped : kWrong;
}

Map memory_map(const TrialResult& trial) {
  Map map{"Memory: tested " + describe_coverage(trial), trial.info.memory_bytes};
  if (trial.rounds > 1) map.title += fmt::format(" in {} rounds", with_separators(trial.rounds));
  if (const auto celsius = trial.telemetry.peak.celsius()) map.title += ", at up to " + format_celsius(*celsius);
  map.title += ".";
  for (const Range& range : trial.memory.tested) map.patches.push_back({range, kRightData});
  for (const Finding& finding : trial.findings) {
    if (!finding.range.empty()) map.patches.push_back({finding.range, mark_of(finding)});
  }
  return map;
}

Map unit_map(const TrialResult& trial) {
  // A stored result may claim any number.
  constexpr size_t kMostDrawn = 4096;
  const std::vector<u32> tested = trial.tested_units.value_or(std::vector<u32>());
  std::map<u32, Mark> known;
  for (const u32 id : tested) known.emplace(id, kRightData);
  for (const Finding& finding : trial.findings) {
    if (finding.subject.unit) known.insert_or_assign(*finding.subject.unit, kWrong);
  }
  Map map{fmt::format("Cores (multiprocessors): tested {} of {}.", tested.size(), trial.info.compute_units),
          std::clamp<u64>(std::max<u64>(known.size(), trial.info.compute_units), 1, kMostDrawn)};
  for (const auto& [id, mark] : known) {
    map.patches.push_back({{map.cells.size(), map.cells.size() + 1}, mark});
    map.cells.push_back(std::to_string(id));
  }
  // The number of one that ran nothing is unknown.
  map.cells.resize(map.length, "?");
  return map;
}

}  // namespace vramwalk
