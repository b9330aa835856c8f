#include "supervisor/twins.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "os/files.h"

namespace vramwalk {
namespace {

// Vulkan obeys none of these, and a scheduler uses them to keep a job off other people's cards.
std::optional<std::string> variable_that_hides(const DeviceInfo& device) {
  if (device.vendor == "NVIDIA" && os::environment("CUDA_VISIBLE_DEVICES")) return "CUDA_VISIBLE_DEVICES";
  if (device.vendor == "Intel" && os::environment("ZE_AFFINITY_MASK")) return "ZE_AFFINITY_MASK";
  for (const char* variable : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (device.vendor == "AMD" && os::environment(variable)) return variable;
  }
  return std::nullopt;
}

}  // namespace

void sort_out_vulkan(Inventory& inventory) {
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
      device.cache_bytes = first->cache_bytes;
      device.display = first->display;
      inventory.twins.push_back(device);
    } else if (device.kind == MemoryKind::software) {
      inventory.named_only.push_back(device);
    } else if (const auto variable = variable_that_hides(device)) {
      inventory.named_only.push_back(device);
      inventory.notes.push_back(fmt::format("{} is set, so {} is tested only when named", *variable, device.id()));
    } else {
      inventory.gpus.push_back(device);
    }
  }
  if (!found_gpu && !inventory.named_only.empty()) {
    inventory.missing_backends.push_back({"vulkan", "no-device", "there is only a software device, which has no VRAM",
                                          "Install the card's Vulkan driver; in a container, pass --device /dev/dri."});
  }
}

}  // namespace vramwalk
