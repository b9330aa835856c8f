#include "supervisor/visibility.h"

#include <utility>

#include "base/text.h"
#include "device/kfd.h"
#include "model/gfx_targets.h"
#include "os/drivers.h"
#include "os/files.h"
#include "os/graphics.h"

namespace vramwalk {
namespace {

struct KernelGpu {
  std::string vendor;
  std::string name;
  std::string pci;
  bool is_integrated = false;
  bool is_hidden = false;  // a container lacks its device file, or a cgroup has closed it
  std::string trouble = fmt::format("{} has it, but no back end finds it, so its driver is missing, too old or failing",
                                    os::platform() == Platform::windows ? "Windows" : "the kernel");
};

void add_amd_gpus(std::vector<KernelGpu>& gpus) {
  const bool has_kfd = os::exists(os::system_path("/dev/kfd"));
  for (const KfdNode& node : kfd_nodes()) {
    gpus.push_back({"AMD", std::string(trimmed("AMD " + node.target)), node.pci, is_apu(node.target),
                    !has_kfd || !node.is_passed_in});
  }
}

// It sits on the processor's own bus, or behind the inner bridge of a Ryzen.
bool is_in_processor(std::string_view pci, std::string_view bridge) {
  return pci.starts_with("0000:00:") || bridge.starts_with("0000:00:08.");
}

bool is_in_processor(const os::Path& folder) {
  std::error_code missing;
  const os::Path path = std::filesystem::canonical(folder, missing);
  return is_in_processor(path.filename().string(), path.parent_path().filename().string());
}

void add_nvidia_gpus(std::vector<KernelGpu>& gpus) {
  for (const os::Path& folder : os::entries_of(os::system_path("/proc/driver/nvidia/gpus"))) {
    const std::string lines = os::read_attribute(folder / "information").value_or("");
    const os::Path device_file = os::system_path(fmt::format("/dev/nvidia{}", os::text_after(lines, "Device Minor")));
    gpus.push_back(
        {.vendor = "NVIDIA",
         .name = std::string(os::text_after(lines, "Model")),
         .pci = lower_case(folder.filename().string()),
         .is_hidden = os::text_after(lines, "GPU Excluded") == "Yes" || !os::can_read_and_write(device_file)});
  }
}

// The cards that only Vulkan can reach: Intel's, NVIDIA's under nouveau, and those of AMD's that KFD does not take.
void add_other_gpus(std::vector<KernelGpu>& gpus) {
  for (const os::Path& folder : os::entries_of(os::system_path("/sys/bus/pci/devices"))) {
    const auto is_open = [](const os::Path& node) {
      return node.filename().string().starts_with("renderD") &&
             os::can_read_and_write(os::system_path("/dev/dri") / node.filename());
    };
    if (std::ranges::none_of(os::entries_of(folder / "drm"), is_open)) continue;
    const std::string pci = folder.filename().string();
    const std::string id = replaced(os::read_attribute(folder / "vendor").value_or(""), "0x", "");
    const std::string vendor = vendor_name(whole_number(id, 16).value_or(0));
    if (!vendor.empty() && !includes(gpus, pci, &KernelGpu::pci))
      gpus.push_back({vendor, vendor + " GPU", pci, is_in_processor(folder)});
  }
}

// A broken card often shows only here, with code 43, while the processor's own GPU would pass.
void add_windows_gpus(std::vector<KernelGpu>& gpus, const Inventory& inventory) {
  const std::vector<os::PciGpu> present = filtered(os::pci_gpus(), std::not_fn(&os::PciGpu::is_disabled));
  for (const os::PciGpu& gpu : present) {
    const std::string vendor = vendor_name(gpu.vendor_id);
    // In a virtual machine, a driver may give its card another address than Windows does.
    const bool are_all_found = std::ranges::count(inventory.gpus, vendor, &DeviceInfo::vendor) >=
                               std::ranges::count(present, gpu.vendor_id, &os::PciGpu::vendor_id);
    if (vendor.empty() || (are_all_found && gpu.problem == 0)) continue;
    gpus.push_back({vendor, gpu.name, gpu.pci, vendor != "NVIDIA" && is_in_processor(gpu.pci, gpu.bridge)});
    if (gpu.problem == 0) continue;
    gpus.back().trouble =
        fmt::format("Device Manager shows code {} for it, so its driver or the card itself does not work", gpu.problem);
  }
}

bool is_reached(const KernelGpu& gpu, const Inventory& inventory) {
  // Some Vulkan drivers tell no address.
  const auto is_that = [&](const DeviceInfo& device) {
    return device.pci.empty() ? device.vendor == gpu.vendor : slot_of(device.pci) == slot_of(gpu.pci);
  };
  return std::ranges::any_of(inventory.gpus, is_that) || std::ranges::any_of(inventory.named_only, is_that);
}

// The partitions of a card share their UUID, and ROCm then shows none of them.
bool has_own_rocm_uuid(const DeviceInfo& device) {
  const auto uuid_of = [](const KfdNode& node) { return fmt::format("GPU-{:016x}", node.unique_id); };
  return std::ranges::count(kfd_nodes(), std::string(device.uuid), uuid_of) == 1;
}

}  // namespace

Environment own_cards_only(const Job& job) {
  std::vector<DeviceInfo> cards{job.device};
  extend(cards, job.peers);
  const std::vector<std::string> names = transformed(cards, driver_name_of);
  if (includes(names, "")) return {};
  if (job.device.backend == "cuda") return {{"CUDA_VISIBLE_DEVICES", joined(names, ",")}};
  // What an override hides is itself a result.
  if (job.device.backend != "hip" || !job.environment.empty() || !std::ranges::all_of(cards, has_own_rocm_uuid))
    return {};
  // HIP would apply the other three to what the first has left.
  return {{"ROCR_VISIBLE_DEVICES", joined(names, ",")},
          {"HIP_VISIBLE_DEVICES", std::nullopt},
          {"CUDA_VISIBLE_DEVICES", std::nullopt},
          {"GPU_DEVICE_ORDINAL", std::nullopt}};
}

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
  add_windows_gpus(gpus, inventory);
  for (const KernelGpu& gpu : gpus) {
    if (gpu.is_hidden || is_reached(gpu, inventory) || variable_that_hides(gpu.vendor)) continue;
    const std::string fact =
        fmt::format("{}{}{} cannot be tested: {}", gpu.name, gpu.pci.empty() ? "" : " at ", gpu.pci, gpu.trouble);
    if (gpu.is_integrated) {
      inventory.notes.push_back("The integrated " + fact);
    } else {
      inventory.unreached.push_back("the " + fact);
      if (!gpu.pci.empty()) inventory.unreached_addresses.push_back(gpu.pci);
    }
  }
}

bool is_beside_card(const DeviceInfo& gpu, const Inventory& inventory) {
  return gpu.platform == Platform::windows && gpu.kind == MemoryKind::integrated &&
         includes(inventory.gpus, MemoryKind::discrete, &DeviceInfo::kind);
}

void leave_out_processor_gpus(Inventory& inventory) {
  const auto is_left_out = [&](const DeviceInfo& gpu) { return is_beside_card(gpu, inventory); };
  for (const DeviceInfo& gpu : filtered(inventory.gpus, is_left_out)) {
    inventory.named_only.push_back(gpu);
    inventory.notes.push_back(
        fmt::format("{} is part of the processor, and has no memory of its own. It is tested only with --device {}",
                    gpu.name, gpu.id()));
  }
  inventory.gpus = filtered(inventory.gpus, std::not_fn(is_left_out));
}

void merge_vulkan_twins(Inventory& inventory) {
  bool found_gpu = false;
  for (DeviceInfo& device : std::exchange(inventory.gpus, {})) {
    if (device.backend != "vulkan") {
      inventory.gpus.push_back(device);
      continue;
    }
    found_gpu = found_gpu || device.kind != MemoryKind::software;
    const auto first =
        std::ranges::find_if(inventory.gpus, [&](const DeviceInfo& other) { return is_twin(device, other); });
    if (first != inventory.gpus.end()) {
      learn_from_twin(device, *first);
      inventory.twins.push_back(device);
    } else if (device.kind == MemoryKind::software) {
      inventory.named_only.push_back(device);
    } else if (const auto variable = variable_that_hides(device.vendor)) {
      // Vulkan itself obeys none of these variables.
      inventory.named_only.push_back(device);
      inventory.notes.push_back(fmt::format("{} is set, so {} is tested only when named", *variable, device.id()));
    } else {
      inventory.gpus.push_back(device);
    }
  }
  if (!found_gpu && !inventory.named_only.empty()) {
    inventory.missing_backends.push_back(
        {"vulkan", "no-device", "there is only a software device, which has no VRAM", os::vulkan_files().remedy});
  }
}

}  // namespace vramwalk
