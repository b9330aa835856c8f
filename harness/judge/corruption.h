#pragma once

#include "model/result.h"

namespace vramwalk {

// One defect can look vaguer to one test than to another. The vaguer range joins the one that explains it.
std::vector<BadRange> reconcile(std::vector<BadRange> errors);

// "bit 5", "bits 5, 16-23".
std::string describe_bits(const std::vector<u32>& bits);

// "stuck: it cannot be given the right value".
std::string describe_signature(const BadRange& bad);

// Takes out the errors that are a multiprocessor's, and tells of them in its finding.
std::vector<BadRange> without_errors_of_units(std::vector<BadRange> errors, std::vector<Finding>& findings);

Finding corruption_finding(const BadRange& bad);
Finding counter_corruption_finding(const BadRange& bad);

}  // namespace vramwalk
