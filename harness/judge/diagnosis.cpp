#include "judge/diagnosis.h"

#include <set>

#include "base/text.h"
#include "judge/clock_setting.h"
#include "judge/clocks.h"
#include "judge/corruption.h"
#include "judge/grid.h"
#include "judge/heat.h"
#include "judge/memory_diagnosis.h"
#include "judge/summary.h"
#include "model/link.h"

namespace vramwalk {
namespace {

using Findings = std::vector<Finding>;

// Moves the findings that fit out of the list.
template <class Predicate>
Findings take_from(Findings& findings, Predicate fits) {
  Findings taken = filtered(findings, fits);
  std::erase_if(findings, fits);
  return taken;
}

Diagnosis diagnose_cores(const Findings& findings) {
  const std::set<u32> units = units_in(findings);
  const std::optional<std::string> names = name_units(units);
  return {Defect::core, fmt::format("has {}{}", units.size() == 1 ? "one bad core" : counted(units.size(), "bad core"),
                                    names ? " (" + *names + ")" : "")};
}

Diagnosis diagnose_links(const Findings& findings) {
  std::vector<std::string> peers;
  for (const Finding& finding : findings) add_once(peers, finding.subject.peer);
  return {Defect::link,
          fmt::format("has {}: data is corrupted on {}{}",
                      peers.size() == 1 ? "one bad link" : counted(peers.size(), "bad link"), describe_links_to(peers),
                      includes(peers, kHostPeer) ? ", or else in the host's RAM" : "")};
}

// The walk's sentence, where that accounts for every fault.
std::string describe_crash(const TrialResult& trial) {
  const std::vector<GridFault> faults = lasting_faults_in(trial.memory.grid);
  if (faults.size() != 1 || std::ranges::count(trial.findings, FindingKind::fault, &Finding::kind) != 1)
    return "crashed under test, with a GPU fault";
  return "crashed under test: " + describe_fault(faults.front());
}

// A card may have several bad parts. The first gives the defect, and the clause names them all.
Diagnosis diagnose_parts(const TrialResult& trial, Findings failures) {
  const auto of_kind = [](FindingKind kind) { return [kind](const Finding& each) { return each.kind == kind; }; };
  const Findings cores = take_from(
      failures, [](const Finding& each) { return each.subject.unit && each.symptom() == Symptom::wrong_data; });
  const Findings memory = take_from(failures, of_kind(FindingKind::corruption));
  const Findings links = take_from(failures, of_kind(FindingKind::link_corruption));
  std::vector<Diagnosis> parts;
  if (!memory.empty()) parts.push_back(diagnose_memory(trial, memory));
  if (!cores.empty()) parts.push_back(diagnose_cores(cores));
  if (!links.empty()) parts.push_back(diagnose_links(links));
  if (!memory.empty() || !cores.empty())
    std::erase_if(failures, [](const Finding& each) { return is_vague(each.kind); });
  const auto is_unplaced = [](const Finding& each) { return !each.subject.unit && each.subject.peer.empty(); };
  for (const auto& [kind, clause] :
       {std::pair{FindingKind::fault, describe_crash(trial)}, {FindingKind::hang, "hung under test"}}) {
    const auto is_it = [&, wanted = kind](const Finding& each) { return each.kind == wanted && is_unplaced(each); };
    if (!take_from(failures, is_it).empty()) parts.push_back({Defect::other, clause});
  }
  for (const std::string& phrase : phrases_of(failures, Verdict::fail)) parts.push_back({Defect::other, phrase});
  if (parts.empty()) return {Defect::other, "failed"};
  Diagnosis whole = parts.front();
  whole.clause = joined(transformed(parts, &Diagnosis::clause), ", and ");
  // Returning the card settles all that is wrong with it, but not a bad link. Other advice holds for one part only.
  if (parts.size() > 1 && (whole.defect == Defect::driver || !links.empty())) whole.advice.clear();
  return whole;
}

// The step to stay at, where `watch` has tried more than the default clock.
const ClockStep* chosen_step(const TrialResult& trial) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const auto best = clocks.best_mhz();
  const bool was_moved = clocks.steps.size() > 1 || has_overclocked_memory(trial);
  return trial.plan.job.options.until_stopped && best && was_moved ? &clocks.at(*best) : nullptr;
}

std::string advice_to_confirm(const TrialResult& trial) {
  return fmt::format("Then confirm it with `vramwalk run standard --device {}`.", trial.info.id());
}

Diagnosis diagnose_overclock(const TrialResult& trial, const Finding& first) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const ClockStep* const chosen = chosen_step(trial);
  if (!first.subject.unit && clocks.highest_clean_mhz && clocks.lowest_failing_mhz && fails_by_memory_clock(trial)) {
    const std::string failing = describe_setting(clocks, clocks.at(clocks.lowest_failing_mhz.value_or(0)));
    Diagnosis diagnosis{Defect::overclock, "goes wrong only when overclocked, at " + failing};
    if (const auto warming = warming_between_clocks(trial)) {
      diagnosis.clause = fmt::format("goes wrong when overclocked to {}, or else when hot", failing);
      diagnosis.evidence = fmt::format(
          "The errors began at {}, and the clean clock was tried only up to {}. If it fails at the default clock when "
          "as hot, the card is bad.",
          format_celsius(warming->failing_celsius), format_celsius(warming->clean_celsius));
    }
    if (chosen == nullptr) return diagnosis;
    diagnosis.clause += ". Stay at or below " + describe_setting(clocks, *chosen);
    diagnosis.advice = {advice_on_setting(trial, *chosen) + " " + advice_to_confirm(trial)};
    return diagnosis;
  }
  const bool is_memory = !first.subject.unit && fails_by_memory_clock(trial);
  const auto offset = is_memory ? offset_mhz_of(clocks, trial.telemetry.under_load.memory_offset) : std::nullopt;
  return {Defect::overclock, fmt::format("went wrong while its {} was overclocked{}", is_memory ? "memory" : "core",
                                         offset > 0.0 ? " by " + format_mhz(offset.value_or(0)) : "")};
}

Diagnosis diagnose_heat(const TrialResult& trial, const Onset& onset) {
  // Below this, the cooling is doing its job.
  constexpr double kHotCelsius = 75;
  // The card can warm by this much between two readings.
  constexpr double kCloseCelsius = 3;
  const std::vector<TimePoint>& points = trial.telemetry.timeline;
  const auto first = std::ranges::find_if(points, [](const TimePoint& at) { return at.errors > 0; });
  const double celsius = onset.failing_celsius;
  const bool is_exact = celsius - onset.clean_celsius <= kCloseCelsius;
  return {Defect::heat,
          is_exact ? fmt::format("goes wrong only when hot, from {} on", format_celsius(celsius))
                   : fmt::format("goes wrong only when hot: at {}, though not at {}", format_celsius(celsius),
                                 format_celsius(onset.clean_celsius)),
          fmt::format("There was no error in the first {}, while it was cooler. From {} on, the errors kept coming.",
                      format_seconds(first->seconds - points.front().seconds), format_celsius(celsius)),
          {celsius >= kHotCelsius
               ? "Return the card if you can. Otherwise clean it, check its fans and thermal pads, and test it again."
               : "Return the card, or have it repaired. Any card gets this warm, so better cooling is no cure."}};
}

// Its advice is empty where that of the findings will do.
Diagnosis diagnose_failure(const TrialResult& trial, const std::vector<SecondOpinion>& opinions) {
  const auto opinion = std::ranges::find(opinions, trial.info.id(), &SecondOpinion::first);
  if (opinion != opinions.end() && opinion->points_to == "stack") {
    return {Defect::driver,
            fmt::format("fails through {} but not through Vulkan, which points to the driver",
                        upper_case(trial.info.backend)),
            "",
            {"Install another version of that driver, and run this again."}};
  }
  const Findings failures = filtered(trial.findings, [](const Finding& each) { return each.verdict == Verdict::fail; });
  Diagnosis parts = diagnose_parts(trial, failures);
  if (parts.defect == Defect::missing_memory || failures.empty()) return parts;
  const auto may_be_clock = [&](const Finding& each) { return advice_on_overclock(each, trial).has_value(); };
  if (std::ranges::all_of(failures, may_be_clock)) return diagnose_overclock(trial, failures.front());
  if (std::ranges::any_of(failures, may_be_clock)) return {parts.defect, parts.clause};
  const auto onset = heat_onset_of(trial);
  return onset ? diagnose_heat(trial, *onset) : parts;
}

// `watch` has met no error, and still has a clock to recommend.
Diagnosis diagnose_clean_overclock(const TrialResult& trial, const ClockStep& chosen) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const std::string setting = describe_setting(clocks, chosen);
  std::string clause = "returned the right data at every memory clock that was tried, up to " + setting;
  if (clocks.rate_limit_mhz == chosen.memory_mhz)
    clause = fmt::format("returned the right data, but got no faster beyond {}. Stay at or below that", setting);
  if (trial.verdict != Verdict::pass) clause = fmt::format("{}. Stay at or below {}", describe_outcome(trial), setting);
  if (const auto share = low_share_of(trial); share && trial.verdict == Verdict::pass)
    clause += fmt::format(" ({} of the card was tested)", format_share(*share));
  return {Defect::overclock, clause, "", {advice_on_setting(trial, chosen) + " " + advice_to_confirm(trial)}};
}

}  // namespace

Diagnosis diagnose(const TrialResult& trial, const std::vector<SecondOpinion>& opinions) {
  Diagnosis diagnosis{Defect::other, describe_outcome(trial)};
  if (trial.verdict == Verdict::fail) {
    diagnosis = diagnose_failure(trial, opinions);
  } else if (const ClockStep* const chosen = chosen_step(trial)) {
    diagnosis = diagnose_clean_overclock(trial, *chosen);
  }
  if (!diagnosis.advice.empty()) return diagnosis;
  for (const Finding& finding : trial.findings) {
    if (finding.verdict == trial.verdict && !finding.is_by_design()) add_once(diagnosis.advice, finding.action);
  }
  return diagnosis;
}

std::optional<std::string> advice_on_defect(const TrialResult& trial, const std::vector<SecondOpinion>& opinions) {
  if (trial.verdict != Verdict::fail) return std::nullopt;
  const std::vector<std::string> advice = diagnose_failure(trial, opinions).advice;
  return advice.empty() ? std::nullopt : std::optional(advice.front());
}

}  // namespace vramwalk
