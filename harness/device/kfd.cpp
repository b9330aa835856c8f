#include "device/kfd.h"

#include <map>

#include "base/text.h"
#include "base/units.h"
#include "model/device_info.h"
#include "os/files.h"

namespace vramwalk {
namespace {

std::optional<u64> level_3_bytes_of(const os::Path& node) {
  for (const os::Path& cache : os::entries_of(node / "caches")) {
    const std::string properties = os::read_attribute(cache / "properties").value_or("");
    const u64 kibibytes = os::number_after(properties, "size").value_or(0);
    if (os::number_after(properties, "level") == 3 && kibibytes > 0) return kibibytes * kKiB;
  }
  return std::nullopt;
}

KfdNode read_node(const os::Path& folder, std::string_view properties) {
  constexpr u64 kMi300aDeviceId = 0x74a0;
  // Fields of `capability`.
  constexpr u64 kMemoryEcc = 1U << 20U;
  constexpr u64 kDoorbellType = 3U << 12U;
  constexpr u64 kPolarisDoorbells = 1U << 12U;

  const auto property = [&](std::string_view key) { return os::number_after(properties, key).value_or(0); };
  const u64 version = property("gfx_target_version");
  const u64 location = property("location_id");
  const os::Path render_nodes = os::system_path("/dev/dri");
  KfdNode node;
  if (version != 0) node.target = fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
  node.level_3_bytes = level_3_bytes_of(folder);
  node.pci = format_pci_address(property("domain"), (location >> 8U) & 0xffU, (location >> 3U) & 0x1fU, location & 7U);
  const std::string memory = os::read_attribute(folder / "mem_banks/0/properties").value_or("");
  node.memory_bytes = os::number_after(memory, "size_in_bytes").value_or(0);
  node.memory_khz = static_cast<u32>(1000 * os::number_after(memory, "mem_clk_max").value_or(0));
  node.bus_bits = static_cast<u32>(os::number_after(memory, "width").value_or(0));
  node.gpu_id = os::read_attribute(folder / "gpu_id").value_or("");
  node.unique_id = property("unique_id");
  node.is_passed_in = !os::exists(render_nodes) ||
                      os::can_read_and_write(render_nodes / fmt::format("renderD{}", property("drm_render_minor")));
  node.is_mi300a = property("device_id") == kMi300aDeviceId;
  node.has_ecc = (property("capability") & kMemoryEcc) != 0;
  node.has_old_doorbells = (property("capability") & kDoorbellType) == kPolarisDoorbells;
  return node;
}

}  // namespace

std::vector<KfdNode> kfd_nodes() {
  std::vector<os::Path> folders = os::entries_of(os::system_path("/sys/class/kfd/kfd/topology/nodes"));
  std::ranges::sort(folders, {}, [](const os::Path& folder) { return whole_number(folder.filename().string()); });
  std::vector<KfdNode> nodes;
  std::map<std::string, std::vector<u64>> numbers_by_slot;
  u64 number = 0;
  for (const os::Path& folder : folders) {
    // In a container or a cgroup, other people's GPUs cannot be read.
    const std::string properties = os::read_attribute(folder / "properties").value_or("");
    if (properties.empty()) continue;
    if (os::number_after(properties, "simd_count").value_or(0) == 0) {
      ++number;  // a processor
      continue;
    }
    const KfdNode& node = nodes.emplace_back(read_node(folder, properties));
    if (node.is_passed_in) numbers_by_slot[slot_of(node.pci)].push_back(number++);
  }
  for (KfdNode& node : nodes) {
    node.card_numbers = numbers_by_slot[slot_of(node.pci)];
    node.is_partition =
        std::ranges::count(nodes, slot_of(node.pci), [](const KfdNode& each) { return slot_of(each.pci); }) > 1;
  }
  return nodes;
}

std::optional<KfdNode> find_kfd_node(const std::string& pci) {
  const std::vector<KfdNode> nodes = kfd_nodes();
  auto node = std::ranges::find(nodes, pci, &KfdNode::pci);
  if (node == nodes.end())
    node = std::ranges::find(nodes, slot_of(pci), [](const KfdNode& each) { return slot_of(each.pci); });
  return node == nodes.end() ? std::nullopt : std::optional(*node);
}

}  // namespace vramwalk
