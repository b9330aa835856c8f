#include "device/vulkan/heaps.h"

namespace vramwalk::vulkan {

std::vector<Heap> heaps_to_test(const VkPhysicalDeviceMemoryProperties& memory, const DeviceInfo& device) {
  std::vector<Heap> heaps;
  for (u32 index = 0; index < memory.memoryHeapCount; ++index) {
    const VkMemoryHeap& heap = memory.memoryHeaps[index];
    const bool is_local = (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
    if (is_local || device.kind == MemoryKind::integrated) heaps.push_back({index, heap.size, is_local});
  }
  std::ranges::stable_sort(heaps, std::greater{},
                           [](const Heap& heap) { return std::pair(heap.is_local, heap.bytes); });
  // Without resizable BAR, the part that the host can reach is a heap of its own. NVIDIA counts that part in the first
  // heap too.
  if (device.vendor == "NVIDIA") heaps.resize(1);
  return heaps;
}

}  // namespace vramwalk::vulkan
