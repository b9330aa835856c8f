// What a card's clocks say: which of them it can be trusted at, and whether it is overclocked.
#pragma once

#include "model/full_clock.h"
#include "model/trial_result.h"

namespace vramwalk {

// Sorts the steps, and finds the highest clean clock and the one beyond which the rate stopped rising.
ClockTable judge_clocks(std::vector<ClockStep> steps, std::optional<double> cut_short_mhz = std::nullopt);

// The highest that the core runs at without an overclock, where it tells.
std::optional<double> default_core_mhz_of(const DeviceInfo& device, const Health& health);

// By the highest readings under load.
bool has_overclocked_memory(const TrialResult& trial);
bool has_overclocked_core(const TrialResult& trial);

// Whether the memory's clock and its default are both known, and show no overclock.
bool is_at_default_memory_clock(const TrialResult& trial);

// Whether the lowest memory clock at which the trial went wrong is an overclock.
bool fails_by_memory_clock(const TrialResult& trial);

// The advice to step back, where an overclock may have caused the finding.
std::optional<std::string> advice_on_overclock(const Finding& finding, const TrialResult& trial);

// "the memory at the clock of games", with the reason, where readings under load show a GeForce below that clock.
std::optional<std::string> describe_missed_clock(const TrialPlanned& plan, bool uses_twin, const Health& health,
                                                 const Sensors& loaded);
std::optional<std::string> missed_clock_of(const TrialResult& trial);

}  // namespace vramwalk
