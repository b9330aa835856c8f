#include "device/sysfs.h"

#include "base/text.h"
#include "model/device_info.h"

namespace vramwalk {
namespace {

// QEMU and VMware. Their bridges say nothing of the real slot.
constexpr std::array<std::string_view, 2> kHypervisorVendors{"0x1b36", "0x15ad"};

void lower_to(std::optional<u64>& least, std::optional<u64> value) {
  if (value > 0U && (!least || value < least)) least = value;
}

// "16.0 GT/s PCIe".
std::optional<u64> gigatransfers_in(const os::Path& file) {
  const std::string speed = os::read_attribute(file).value_or("");
  return whole_number(speed.substr(0, speed.find_first_of(". ")));
}

// The folder of the card's end of the link, and then that of each bridge above it, through which its real path leads.
std::vector<os::Path> pcie_path_of(const std::string& pci) {
  std::error_code missing;
  std::vector<os::Path> steps;
  for (os::Path step = std::filesystem::canonical(pci_folder(pci), missing); as_pci_address(step.filename().string());
       step = step.parent_path())
    steps.push_back(step);
  // An Arc and the inner bridge of its card always claim 2.5 GT/s x1. The link is that of the outer bridge.
  if (!steps.empty() && os::read_attribute(steps.front() / "vendor") == "0x8086")
    steps.erase(steps.begin(), steps.size() > 2 ? steps.begin() + 2 : steps.end());
  return steps;
}

}  // namespace

os::Path pci_folder(const std::string& pci) {
  const os::Path devices = os::system_path("/sys/bus/pci/devices");
  return os::exists(devices / pci) ? devices / pci : devices / (slot_of(pci) + ".0");
}

std::optional<bool> has_connected_display(const std::string& pci) {
  const auto cards = os::entries_of(pci_folder(pci) / "drm");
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

std::optional<u64> numa_node_of(const std::string& pci) { return os::read_number(pci_folder(pci) / "numa_node"); }

PcieState pcie_state_of(const std::string& pci) {
  PcieState state;
  for (const os::Path& step : pcie_path_of(pci)) {
    lower_to(state.gigatransfers, gigatransfers_in(step / "current_link_speed"));
    lower_to(state.lanes, os::read_number(step / "current_link_width"));
  }
  return state;
}

PcieLink pcie_link_of(const std::string& pci) {
  const std::vector<os::Path> steps = pcie_path_of(pci);
  PcieLink link;
  bool is_on_card = true;
  bool is_radeon = true;
  bool is_virtual = false;
  for (const os::Path& step : steps) {
    const std::string vendor = os::read_attribute(step / "vendor").value_or("");
    const auto most_lanes = os::read_number(step / "max_link_width");
    lower_to(link.gigatransfers, gigatransfers_in(step / "max_link_speed"));
    lower_to(link.slot_lanes, most_lanes);
    lower_to(link.lanes, os::read_number(step / "current_link_width"));
    // A Radeon's own switch has the card's vendor. That of AMD's processors is another.
    is_radeon = is_radeon && vendor == "0x1002";
    is_on_card = step == steps.front() || is_radeon;
    if (is_on_card) lower_to(link.card_lanes, most_lanes);
    is_virtual = is_virtual || includes(kHypervisorVendors, vendor);
  }
  if (is_on_card || is_virtual) link.slot_lanes.reset();
  return link;
}

std::optional<double> link_gbps_of(const std::string& pci) {
  const PcieLink link = pcie_link_of(pci);
  if (!link.gigatransfers || !link.lanes) return std::nullopt;
  return ratio(*link.gigatransfers * *link.lanes, 8);
}

std::optional<u64> amdgpu_total_bytes(const std::string& pci) {
  return os::read_number(pci_folder(pci) / "mem_info_vram_total");
}

std::optional<u64> amdgpu_free_bytes(const std::string& pci) {
  const auto total = amdgpu_total_bytes(pci);
  const auto used = os::read_number(pci_folder(pci) / "mem_info_vram_used");
  return total && used ? std::optional(subtract_or_zero(*total, *used)) : std::nullopt;
}

std::optional<u64> amdgpu_host_bytes(const std::string& pci) {
  return os::read_number(pci_folder(pci) / "mem_info_gtt_used");
}

u64 amdgpu_own_bytes(const std::string& pci) {
  u64 kibibytes = 0;
  for (const os::Path& file : os::entries_of(os::system_path("/proc/self/fdinfo"))) {
    const std::string lines = os::read_attribute(file).value_or("");
    if (os::text_after(lines, "drm-pdev") != pci) continue;
    kibibytes =
        std::max(kibibytes, whole_number(split(os::text_after(lines, "drm-memory-vram"), ' ').front()).value_or(0));
  }
  return kibibytes * kKiB;
}

bool is_wsl() { return os::exists(os::system_path("/dev/dxg")); }

}  // namespace vramwalk
