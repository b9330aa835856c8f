// What to run for a log, and where.
#pragma once

#include "model/device_info.h"
#include "model/explanation.h"

namespace vramwalk {

struct Experiment {
  std::string suite;
  std::map<std::string, std::string> settings{};
  std::optional<double> duration{};
};

// The control, then the suites that tell the likeliest causes apart, with the log's sizes.
std::vector<Experiment> experiments_for(const Explanation& log);

// By the log's PCI address, else its model, else its vendor, else all of them.
std::vector<DeviceInfo> cards_for(const Explanation& log, const std::vector<DeviceInfo>& gpus);

}  // namespace vramwalk
