#pragma once

#include "core/result.h"

namespace vramwalk {

Finding corruption_finding(const BadRange& bad);
Finding counter_corruption_finding(const BadRange& bad);

// For an alias, the range whose data `bad` holds.
std::optional<Range> alias_source_of(const BadRange& bad);

}  // namespace vramwalk
