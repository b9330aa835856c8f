// Chooses the launch shape by timing each on this device.
#pragma once

#include <span>

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// The shape in which `actions` together run fastest: the default, unless another is clearly better.
// The launcher's own shape stays as it is. Wrong data is reported as in any test, and the shape
// that met it is returned, so that the self-check proves that shape and a rerun uses it.
LaunchShape find_fastest_shape(MemoryContext& context, std::span<const Action> actions);

// The same, for the kernels that tests spend their time in.
LaunchShape find_fastest_shape(MemoryContext& context);

// Whether reading, in the launcher's shape, is clearly slower than the driver's own copy.
bool falls_short_of_copy(MemoryContext& context);

}  // namespace vramwalk
