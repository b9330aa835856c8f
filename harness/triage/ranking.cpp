#include "triage/ranking.h"

#include <set>

#include "model/device_info.h"
#include "model/gfx_targets.h"

namespace vramwalk {
namespace {

constexpr size_t kKeptEvidence = 4;

// The kernel names a GPU by its address, and a framework by a number. If each names only one, it is the same one.
void join_names(std::vector<Sighting>& sightings) {
  std::map<char, std::set<std::string>> names_by_kind;
  for (const Sighting& sighting : sightings) {
    if (!sighting.gpu.empty()) names_by_kind[as_pci_address(sighting.gpu) ? '0' : sighting.gpu[0]].insert(sighting.gpu);
  }
  if (names_by_kind.empty() ||
      std::ranges::any_of(names_by_kind, [](const auto& kind) { return kind.second.size() > 1; }))
    return;
  for (Sighting& sighting : sightings) sighting.gpu = *names_by_kind.begin()->second.begin();
}

// An override is trouble where it hides the GPU, or names another family than the log's chip.
bool weigh_override(Sighting& sighting, const Facts& facts) {
  for (const std::string& value : values_of(facts, "override")) {
    if (const auto why = why_override_hides_gpus({kOverrideVariable, value})) {
      sighting.first.meaning = *why;
      return true;
    }
    const std::string target = target_named_by(value).value_or("");
    std::vector<std::string> chips = values_of(facts, "target");
    std::erase_if(chips, [&](const std::string& chip) { return chip == target || !chip.starts_with("gfx"); });
    const auto is_related = [&](const std::string& chip) { return can_run(chip, target); };
    if (chips.empty() || override_value_for(target).empty() || std::ranges::any_of(chips, is_related)) continue;
    sighting.first.meaning =
        "The override runs code for " + target + " on a " + chips.front() + ", which has another instruction set";
    return true;
  }
  return false;
}

Cause gather_cause(const std::string& name, std::vector<const Sighting*> sightings) {
  std::ranges::stable_sort(sightings, std::greater{},
                           [&](const Sighting* each) { return each->rule->causes.at(name); });
  const Rule& strongest = *sightings.front()->rule;
  const CauseText& text = rule_book().causes.at(name);
  Cause cause;
  cause.cause = name;
  cause.gpu = sightings.front()->gpu;
  cause.weight = strongest.causes.at(name);
  cause.title = text.title;
  cause.cannot_prove = text.cannot_prove;
  // A rule's own advice is for its likeliest cause.
  const bool leads =
      std::ranges::none_of(strongest.causes, [&](const auto& other) { return other.second > cause.weight; });
  cause.next_step = strongest.next_step.empty() || !leads ? text.next_step : strongest.next_step;
  cause.suite = strongest.suite.empty() ? text.suite : strongest.suite;

  std::set<u64> lines;
  for (const Sighting* sighting : sightings) {
    lines.insert(sighting->lines.begin(), sighting->lines.end());
    cause.line_count = std::max(cause.line_count, sighting->line_count);
    const bool shown = includes(cause.evidence, sighting->first.line, &Evidence::line) &&
                       includes(cause.evidence, sighting->first.text, &Evidence::text);
    if (!shown && cause.evidence.size() < kKeptEvidence) cause.evidence.push_back(sighting->first);
  }
  cause.line_count = std::max<u64>(cause.line_count, lines.size());
  cause.lines.assign(lines.begin(), lines.end());
  cause.lines.resize(std::min(lines.size(), kKeptLines));
  return cause;
}

}  // namespace

std::vector<Cause> rank_causes(std::vector<Sighting> sightings, const Facts& facts) {
  for (Sighting& sighting : sightings) {
    if (sighting.rule->only_if == "bad-override" && !weigh_override(sighting, facts)) sighting.rule = nullptr;
  }
  std::erase_if(sightings, [](const Sighting& sighting) { return sighting.rule == nullptr; });
  if (!facts.contains("vendor") &&
      std::ranges::all_of(sightings, [](const Sighting& each) { return each.rule->supporting; }))
    return {};
  join_names(sightings);

  std::ranges::stable_sort(sightings, {}, &Sighting::position);
  std::map<std::pair<std::string, std::string>, std::vector<const Sighting*>> by_gpu_and_cause;
  for (const Sighting& sighting : sightings) {
    for (const auto& [name, weight] : sighting.rule->causes)
      by_gpu_and_cause[{sighting.gpu, name}].push_back(&sighting);
  }
  std::vector<Cause> causes;
  for (const auto& [key, group] : by_gpu_and_cause) causes.push_back(gather_cause(key.second, group));
  // Of equals, the one that came first may have led to the others.
  std::ranges::stable_sort(causes, {}, [&](const Cause& cause) {
    return std::pair(~cause.weight, by_gpu_and_cause.at({cause.gpu, cause.cause}).front()->position);
  });
  // What is far weaker than a GPU's likeliest cause is most likely its consequence.
  std::map<std::string, u32> strongest;
  for (const Cause& cause : causes) strongest.try_emplace(cause.gpu, cause.weight);
  std::erase_if(causes, [&](const Cause& cause) { return 2 * cause.weight < strongest.at(cause.gpu); });
  return causes;
}

}  // namespace vramwalk
