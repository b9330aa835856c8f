// What the Linux kernel knows about a card, by its PCI address.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/range.h"

namespace vramwalk {

// The largest last-level cache of any card, for where the true size cannot be learnt.
inline constexpr u64 kAssumedCacheBytes = 256 * kMiB;

// Nothing where there is no way to tell.
std::optional<bool> has_connected_display(const std::string& pci);

// The most that its PCIe link can carry in one direction.
std::optional<double> link_gbps_of(const std::string& pci);

struct KfdNode {
  std::string target;  // empty on old kernels
  std::optional<u64> level_3_bytes;
  std::string slot;  // its PCI address without the function digit
  u64 memory_bytes = 0;
  std::string gpu_id;
};

// The GPUs that this process may see, whether or not ROCm knows them.
std::vector<KfdNode> kfd_nodes();

std::optional<KfdNode> find_kfd_node(const std::string& pci);

}  // namespace vramwalk
