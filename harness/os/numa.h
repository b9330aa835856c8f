// The parts of the machine's memory that Linux tells apart, called NUMA nodes. On Windows these find and do nothing.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <optional>
#include <vector>

#include "base/range.h"

namespace vramwalk::os {

struct NumaMemory {
  u64 total_bytes = 0;
  u64 available_bytes = 0;  // free, or page cache that Linux gives up when the memory is wanted
  u64 linux_bytes = 0;      // the page cache and the ordinary memory of programs, as against what a driver has taken
};
std::optional<NumaMemory> numa_memory(u64 node);

// The nodes that are the memory of GPUs, as on NVIDIA's Grace machines. Linux counts them as the host's RAM.
std::vector<u64> gpu_numa_nodes();

// From now on this thread, and those that it starts, take no pages from those nodes. Such pages would cross no link on
// their way to the card, and the card's errors in them would be put down to the host.
// Here and below, a policy that the user has set, as with numactl, is left alone.
void avoid_gpu_numa_nodes();

// While it lives, this thread's new pages come from that node, where Linux allows it.
class PreferredNumaNode : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  explicit PreferredNumaNode(std::optional<u64> node);
  ~PreferredNumaNode();  // NOLINT(performance-trivially-destructible): only on Windows

 private:
  std::optional<u64> nodes_before_;  // as a mask, or zero for the default policy; nothing where it was not changed
};

}  // namespace vramwalk::os
