// A library that is preloaded under one of Mesa's Vulkan drivers is preload.cpp and one file for the kernel's driver.
#pragma once

#include <optional>

#include "base/range.h"

namespace vramwalk::test {

// Adds a line to the listing. A buffer lies on the "card", in the "window" of it that the host can map, or on the
// "host".
void log_buffer(u64 bytes, bool is_on_card, bool is_mappable);

// Zero or an error number; nothing to pass the call on.
std::optional<int> intercept_ioctl(int descriptor, unsigned long request, void* argument);

}  // namespace vramwalk::test
