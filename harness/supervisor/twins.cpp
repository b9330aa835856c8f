#include "supervisor/twins.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "supervisor/visibility.h"

namespace vramwalk {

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
    inventory.missing_backends.push_back({"vulkan", "no-device", "there is only a software device, which has no VRAM",
                                          "Install the card's Vulkan driver; in a container, pass --device /dev/dri."});
  }
}

}  // namespace vramwalk
