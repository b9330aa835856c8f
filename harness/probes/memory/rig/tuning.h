// Chooses the launch shapes by timing each on this device.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// The seconds that each kernel took in one shape, in two rounds or more.
using KernelTimes = std::map<Action, std::vector<double>>;
using TimesByShape = std::array<KernelTimes, kLaunchShapes.size()>;

// The default, unless another is clearly better.
LaunchShape fastest_of(const TimesByShape& times);

// For each group of kernels, the shape in which it runs fastest.
// The launcher's own shapes stay as they are. Wrong data is reported as in any test, and the shape
// that met it is returned, so that the self-check proves that shape and a rerun uses it.
ShapeChoice find_fastest_shapes(MemoryContext& context);

// The same for the plain read alone.
LaunchShape find_fastest_read_shape(MemoryContext& context);

// Whether the default shapes are likely to hold this card back.
bool needs_tuning(MemoryContext& context);

}  // namespace vramwalk
