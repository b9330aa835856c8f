// From what was asked for to the trials of a run.
#pragma once

#include "model/events/supervisor.h"
#include "model/inventory.h"

namespace vramwalk {

// A suite to run, and its options.
struct SuiteChoice {
  SuiteSource source;
  RunOptions options;
  bool is_optional = false;  // a device that can run none of its tests goes without it
};

// The trials of a run, in order, and the cards that they use.
struct Plan {
  std::vector<std::string> cards;
  std::vector<TrialPlanned> trials;
  std::vector<std::string> warnings;
};

// Throws InputError for a bad suite, so it can be called before any device is known.
TrialPlanned outline_trial(const SuiteChoice& suite);

// What the user asked to have tested.
struct Request {
  std::vector<SuiteChoice> suites;
  std::vector<Environment> environments;
  bool names_devices = false;
  bool second_opinion = false;
  std::map<std::string, Variable> overrides{};  // by device: the only setting of the override that is of interest
};

// Each suite on each device in each environment. Throws InputError.
Plan plan_trials(const Request& request, const std::vector<DeviceInfo>& devices, const Inventory& inventory);

}  // namespace vramwalk
