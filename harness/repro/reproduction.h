// What to run for a log, and where.
#pragma once

#include "base/environment.h"
#include "model/device_info.h"
#include "model/explanation.h"
#include "model/framework.h"

namespace vramwalk {

// What `repro` is told.
struct Crash {
  Explanation log;
  std::optional<Framework> framework{};
  std::optional<std::string> override{};  // the log's value, or else the one that is set here
};

// The suite and the settings with which `repro` tests for one cause.
struct Experiment {
  std::string suite;
  std::map<std::string, std::string> settings{};
  std::optional<double> duration{};
  bool is_optional = false;  // the log does not call for it, so a card that cannot run it goes without
};

// The control, then the suites that tell the likeliest causes apart, with the log's sizes, and the tests of the chip.
std::vector<Experiment> experiments_for(const Explanation& log);

// The one that failed first, else by the log's PCI addresses, its model or its vendor, else all of them. `host` is this
// machine's name.
std::vector<DeviceInfo> cards_for(const Explanation& log, const std::vector<DeviceInfo>& gpus, const std::string& host);

// For the cards that the framework is meant for, or else for all that CUDA or HIP reaches. Empty without a framework.
std::vector<CardSupport> framework_support(const Crash& crash, const std::vector<DeviceInfo>& gpus);

// By device, for the AMD cards on which only one setting of the override could cure the crash.
std::map<std::string, Variable> overrides_to_test(const Crash& crash, const std::vector<DeviceInfo>& gpus);

}  // namespace vramwalk
