// What each card does next. It follows from the journal alone.
#pragma once

#include <set>

#include "judge/run_history.h"

namespace vramwalk {

// The job for a card's next worker.
struct NextJob {
  std::string trial_name;  // in the journal
  TrialPlanned trial;      // with the job to run
  Event opening;           // that the journal gets before the worker starts
};

// A further trial that the card's trials so far call for: one without the override, one through Vulkan, or a pair
// alone.
std::optional<TrialPlanned> follow_up_for(const RunHistory& history, const std::string& card);

// A trial goes on after a fault, has its card's counters read, or the next one starts. Nothing where the card is done,
// or must wait because the job names a card that is `busy`.
std::optional<NextJob> next_job(const RunHistory& history, const std::string& card, const std::set<std::string>& busy);

}  // namespace vramwalk
