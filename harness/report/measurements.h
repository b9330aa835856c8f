#pragma once

#include "model/result.h"

namespace vramwalk {

// The lines on which tests ran, and on the rates, latencies and sizes that they measured.
std::string measurements_text(const TrialResult& device);

// "march (2.9 s)".
std::string describe_test(const TestResult& test);
std::string describe_sample(const Sample& sample);
std::string describe_limit(const HostLimit& limit);

// As many as anyone reads.
std::vector<Finding> findings_to_show(std::vector<Finding> findings);

}  // namespace vramwalk
