// One allocation at increasing sizes, each filled, checksummed and timed.
#include "probes/catalogue.h"
#include "probes/memory/rig/one_buffer.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {
namespace {

void test_sizes(MemoryContext& context) {
  context.emitter().begin_step("allocating");
  const u64 largest = find_largest_buffer(context);
  for (const u64 bytes : size_steps(largest)) try_size(context, {{bytes}, largest});
}

}  // namespace

Probe make_sizes(const Settings& /*settings*/) { return {8 * kSpeedTraffic, test_sizes}; }

}  // namespace vramwalk
