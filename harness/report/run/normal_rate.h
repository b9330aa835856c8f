#pragma once

#include "model/trial_result.h"

namespace vramwalk {

// How the rate of the cards of one model stands.
struct RateRemark {
  std::string label;  // such as "Normal speed"
  std::string text;
  bool is_low = false;  // and nothing in the run explains that
};

// Whether cards that passed are as fast as they should be: a remark for each model, which holds its rate against its
// peak and its cards against each other. None for a model whose rate was not measured.
std::vector<RateRemark> judge_rates(const std::vector<const TrialResult*>& passed);

// The rate that a trial's memory typically reads at, or else that of its steady load.
std::optional<double> usual_gbps_of(const TrialResult& trial);

}  // namespace vramwalk
