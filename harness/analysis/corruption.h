#pragma once

#include "model/result.h"

namespace vramwalk {

// One defect can look vaguer to one test than to another. The vaguer sighting joins the one that explains it.
std::vector<BadRange> reconcile(std::vector<BadRange> errors);

// "bit 5", "bits 5, 16-23".
std::string describe_bits(const std::vector<u32>& bits);

Finding corruption_finding(const BadRange& bad);
Finding counter_corruption_finding(const BadRange& bad);

}  // namespace vramwalk
