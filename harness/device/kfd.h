// AMD's GPUs as the kernel's compute driver, KFD, lists them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/range.h"

namespace vramwalk {

// One GPU, or one partition of a GPU, in KFD's topology.
struct KfdNode {
  std::string target;  // empty on old kernels
  std::optional<u64> level_3_bytes;
  std::string pci;
  u64 memory_bytes = 0;
  u32 memory_khz = 0;
  u32 bus_bits = 0;
  std::string gpu_id;
  u64 unique_id = 0;  // from which ROCm makes its UUID; zero where it has none
  // Of every partition of its card, as ROCm counts: it leaves out the nodes that this process cannot open.
  std::vector<u64> card_numbers;
  bool is_passed_in = true;  // a container may lack its render node
  bool is_partition = false;
  bool is_mi300a = false;
  bool has_ecc = false;
  bool has_old_doorbells = false;  // Polaris and before
};

// The GPUs that this process may see, whether or not ROCm knows them.
std::vector<KfdNode> kfd_nodes();

std::optional<KfdNode> find_kfd_node(const std::string& pci);

}  // namespace vramwalk
