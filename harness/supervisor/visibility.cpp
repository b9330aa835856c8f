#include "supervisor/visibility.h"

#include <fmt/core.h>

#include "core/text.h"
#include "device/kfd.h"
#include "os/files.h"

namespace vramwalk {
namespace {

struct KernelGpu {
  std::string vendor;
  std::string name;
  std::string pci;
  bool is_integrated = false;
};

// In each of these, a GPU whose device file is missing or closed is left out: a container or a cgroup hides it.
void add_amd_gpus(std::vector<KernelGpu>& gpus) {
  if (!os::exists(os::system_path("/dev/kfd"))) return;
  for (const KfdNode& node : kfd_nodes()) {
    if (node.is_passed_in)
      gpus.push_back({"AMD", std::string(trimmed("AMD " + node.target)), node.pci, is_apu(node.target)});
  }
}

void add_nvidia_gpus(std::vector<KernelGpu>& gpus) {
  for (const os::Path& folder : os::entries_of(os::system_path("/proc/driver/nvidia/gpus"))) {
    // Lines of "Key: value".
    std::map<std::string, std::string> facts;
    const std::string information = os::read_attribute(folder / "information").value_or("");
    for (const std::string_view line : split(information, '\n')) {
      if (const auto parts = split(line, ':'); parts.size() > 1) facts[std::string(parts[0])] = trimmed(parts[1]);
    }
    if (facts["GPU Excluded"] != "Yes" &&
        os::can_read_and_write(os::system_path("/dev/nvidia" + facts["Device Minor"])))
      gpus.push_back({"NVIDIA", facts["Model"], lower_case(folder.filename().string())});
  }
}

// Only Vulkan reaches Intel's cards, and NVIDIA's under nouveau.
void add_other_gpus(std::vector<KernelGpu>& gpus) {
  const std::map<std::string, std::string> vendors{{"0x8086", "Intel"}, {"0x10de", "NVIDIA"}};
  for (const os::Path& folder : os::entries_of(os::system_path("/sys/bus/pci/devices"))) {
    const auto is_open = [](const os::Path& node) {
      return node.filename().string().starts_with("renderD") &&
             os::can_read_and_write(os::system_path("/dev/dri") / node.filename());
    };
    if (std::ranges::none_of(os::entries_of(folder / "drm"), is_open)) continue;
    const std::string pci = folder.filename().string();
    const auto vendor = vendors.find(os::read_attribute(folder / "vendor").value_or(""));
    if (vendor != vendors.end() && std::ranges::count(gpus, pci, &KernelGpu::pci) == 0)
      gpus.push_back({vendor->second, vendor->second + " GPU", pci, pci.starts_with("0000:00:")});
  }
}

bool is_reached(const KernelGpu& gpu, const Inventory& inventory) {
  // Some Vulkan drivers tell no address.
  const auto is_that = [&](const DeviceInfo& device) {
    return device.pci.empty() ? device.vendor == gpu.vendor : slot_of(device.pci) == slot_of(gpu.pci);
  };
  return std::ranges::any_of(inventory.gpus, is_that) || std::ranges::any_of(inventory.named_only, is_that);
}

}  // namespace

std::optional<std::string> variable_that_hides(std::string_view vendor) {
  for (const auto& [its_vendor, variable] : {std::pair{"NVIDIA", "CUDA_VISIBLE_DEVICES"},
                                             {"Intel", "ZE_AFFINITY_MASK"},
                                             {"AMD", "ROCR_VISIBLE_DEVICES"},
                                             {"AMD", "HIP_VISIBLE_DEVICES"},
                                             {"AMD", "CUDA_VISIBLE_DEVICES"},
                                             {"AMD", "GPU_DEVICE_ORDINAL"}}) {
    if (vendor == its_vendor && os::environment(variable)) return variable;
  }
  return std::nullopt;
}

void find_unreached_gpus(Inventory& inventory) {
  std::vector<KernelGpu> gpus;
  add_amd_gpus(gpus);
  add_nvidia_gpus(gpus);
  add_other_gpus(gpus);
  for (const KernelGpu& gpu : gpus) {
    if (is_reached(gpu, inventory) || variable_that_hides(gpu.vendor)) continue;
    const std::string fact =
        fmt::format("{} at {} cannot be tested: the kernel has it, but no back end finds it", gpu.name, gpu.pci);
    if (gpu.is_integrated) {
      inventory.notes.push_back("The integrated " + fact);
    } else {
      inventory.unreached.push_back("the " + fact);
    }
  }
}

}  // namespace vramwalk
