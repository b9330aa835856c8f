// One allocation at increasing sizes, each filled, checksummed and timed.
#include "probes/catalogue.h"
#include "probes/rig/one_buffer.h"
#include "probes/rig/speeds.h"
#include "probes/size_steps.h"

namespace vramwalk {
namespace {

void test_sizes(Bench& bench) {
  bench.ensure_checked();
  bench.reporter().begin_step("allocating");
  const u64 largest = find_largest_buffer(bench);
  for (const u64 bytes : size_steps(largest)) try_size(bench, {{bytes}, largest});
  bench.hold_arena();
}

}  // namespace

Probe make_sizes(const Settings& /*settings*/) { return {8 * kSpeedTraffic, test_sizes}; }

}  // namespace vramwalk
