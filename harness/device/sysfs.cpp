#include "device/sysfs.h"

#include <fmt/core.h>

#include "core/text.h"
#include "os/files.h"

namespace vramwalk {
namespace {

// Without the function digit, into which a partitioned MI300 puts its partition's number.
std::string pci_slot_of(std::string_view properties) {
  const u64 location = os::number_after(properties, "location_id").value_or(0);
  return fmt::format("{:04x}:{:02x}:{:02x}.", os::number_after(properties, "domain").value_or(0),
                     (location >> 8U) & 0xffU, (location >> 3U) & 0x1fU);
}

std::optional<u64> level_3_bytes_of(const os::Path& node) {
  for (const os::Path& cache : os::entries_of(node / "caches")) {
    const std::string properties = os::read_attribute(cache / "properties").value_or("");
    const u64 kibibytes = os::number_after(properties, "size").value_or(0);
    if (os::number_after(properties, "level") == 3 && kibibytes > 0) return kibibytes * kKiB;
  }
  return std::nullopt;
}

}  // namespace

std::optional<bool> has_connected_display(const std::string& pci) {
  const auto cards = os::entries_of(os::system_path("/sys/bus/pci/devices") / pci / "drm");
  if (cards.empty()) return std::nullopt;
  bool unsure = false;
  for (const os::Path& card : cards) {
    for (const os::Path& connector : os::entries_of(card)) {
      const std::string name = connector.filename().string();
      if (!name.starts_with("card") || name.find("Writeback") != std::string::npos) continue;
      const auto status = os::read_attribute(connector / "status");
      if (status == "connected") return true;
      unsure = unsure || status != "disconnected";
    }
  }
  return unsure ? std::nullopt : std::optional(false);
}

std::optional<double> link_gbps_of(const std::string& pci) {
  const os::Path device = os::system_path("/sys/bus/pci/devices") / pci;
  // "16.0 GT/s PCIe". The current speed drops at idle.
  const std::string speed = os::read_attribute(device / "max_link_speed").value_or("");
  const auto transfers = whole_number(speed.substr(0, speed.find_first_of(". ")));
  const auto lanes = whole_number(os::read_attribute(device / "current_link_width").value_or(""));
  if (!transfers || lanes.value_or(0) == 0) return std::nullopt;
  return ratio(*transfers * lanes.value_or(0), 8);
}

std::vector<KfdNode> kfd_nodes() {
  std::vector<KfdNode> nodes;
  for (const os::Path& node : os::entries_of(os::system_path("/sys/class/kfd/kfd/topology/nodes"))) {
    // In a container, other people's GPUs cannot be read.
    const std::string properties = os::read_attribute(node / "properties").value_or("");
    if (os::number_after(properties, "simd_count").value_or(0) == 0) continue;
    const u64 version = os::number_after(properties, "gfx_target_version").value_or(0);
    const std::string bank = os::read_attribute(node / "mem_banks/0/properties").value_or("");
    nodes.push_back(
        {version == 0 ? "" : fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100),
         level_3_bytes_of(node), pci_slot_of(properties), os::number_after(bank, "size_in_bytes").value_or(0),
         os::read_attribute(node / "gpu_id").value_or("")});
  }
  return nodes;
}

std::optional<KfdNode> find_kfd_node(const std::string& pci) {
  for (const KfdNode& node : kfd_nodes()) {
    if (pci.starts_with(node.slot)) return node;
  }
  return std::nullopt;
}

}  // namespace vramwalk
