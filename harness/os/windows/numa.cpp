#include "os/numa.h"

namespace vramwalk::os {

std::optional<NumaMemory> numa_memory(u64 /*node*/) { return std::nullopt; }
std::vector<u64> gpu_numa_nodes() { return {}; }
void avoid_gpu_numa_nodes() {}

PreferredNumaNode::PreferredNumaNode(std::optional<u64> /*node*/) {}
PreferredNumaNode::~PreferredNumaNode() = default;

}  // namespace vramwalk::os
