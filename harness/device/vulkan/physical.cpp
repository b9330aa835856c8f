#include "device/vulkan/physical.h"

#include <bit>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "device/kfd.h"
#include "device/sysfs.h"
#include "device/wddm.h"
#include "kernels/constants.h"
#include "model/peak_rate.h"
#include "os/host_memory.h"

namespace vramwalk::vulkan {
namespace {

// The structures of the extensions that a device has, for one query to fill.
class Chain {
 public:
  Chain(const Api& api, VkPhysicalDevice device)
      : extensions_(list_of<VkExtensionProperties>([&](u32* count, VkExtensionProperties* items) {
          api.vkEnumerateDeviceExtensionProperties(device, nullptr, count, items);
        })) {}

  [[nodiscard]] bool has(std::string_view extension) const {
    return std::ranges::any_of(
        extensions_, [&](const VkExtensionProperties& each) { return extension == std::data(each.extensionName); });
  }

  template <class Structure>
  bool add(Structure& structure, std::string_view extension = "") {
    if (!extension.empty() && !has(extension)) return false;
    structure.pNext = std::exchange(first_, &structure);
    return true;
  }

  void* take() { return std::exchange(first_, nullptr); }

 private:
  std::vector<VkExtensionProperties> extensions_;
  void* first_ = nullptr;
};

MemoryKind kind_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return MemoryKind::software;
  return type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? MemoryKind::integrated : MemoryKind::discrete;
}

// Vulkan does not tell. No card's last level is more than 1/128 of its memory.
u64 assumed_cache_bytes(const DeviceInfo& info) {
  const u64 of_host = os::host_cache_bytes().value_or(kAssumedCacheBytes);
  if (info.kind == MemoryKind::software) return of_host;
  if (info.kind == MemoryKind::integrated) return std::max(of_host, 64 * kMiB);
  const auto of_kernel = find_kfd_node(info.pci).value_or(KfdNode{}).level_3_bytes;
  return of_kernel.value_or(std::min(kAssumedCacheBytes, std::bit_ceil(info.memory_bytes / 128)));
}

// Vulkan tells neither the memory's clock nor its width. Linux does for an AMD card, even without ROCm.
void add_amd_memory(DeviceInfo& info) {
  const auto node = info.kind == MemoryKind::discrete ? find_kfd_node(info.pci) : std::nullopt;
  if (!node || node->is_partition) return;
  info.memory_khz = node->memory_khz;
  info.bus_bits = node->bus_bits;
  info.peak_gbps = amd_peak_gbps(info, node->target);
}

// The largest, so that it is not the small window of a card without resizable BAR.
u32 main_heap_of(const VkPhysicalDeviceMemoryProperties& memory) {
  const auto heaps = std::span(memory.memoryHeaps).first(memory.memoryHeapCount);
  const auto rank = [](const VkMemoryHeap& heap) {
    return std::pair(heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT, heap.size);
  };
  return static_cast<u32>(std::ranges::max_element(heaps, {}, rank) - heaps.begin());
}

// With timestamps if possible, and then without graphics, which leaves a desktop its own queue.
void choose_queue_family(const Api& api, Physical& physical) {
  const auto families = list_of<VkQueueFamilyProperties>([&](u32* count, VkQueueFamilyProperties* items) {
    api.vkGetPhysicalDeviceQueueFamilyProperties(physical.handle, count, items);
  });
  const auto best = std::ranges::max_element(families, {}, [](const VkQueueFamilyProperties& family) {
    return std::tuple(family.queueFlags & VK_QUEUE_COMPUTE_BIT, family.timestampValidBits > 0,
                      ~family.queueFlags & VK_QUEUE_GRAPHICS_BIT);
  });
  if (best == families.end() || (best->queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) return;
  physical.queue_family = static_cast<u32>(best - families.begin());
  physical.timestamp_bits = best->timestampValidBits;
}

}  // namespace

Physical::Physical(const Api& api, VkPhysicalDevice device, int ordinal) : handle(device), info{"vulkan", ordinal} {
  Chain chain(api, device);
  VkPhysicalDeviceIDProperties id{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties sizes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDevicePCIBusInfoPropertiesEXT pci{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCorePropertiesAMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
  chain.add(id);
  chain.add(sizes);
  chain.add(driver, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
  chain.add(nvidia, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
  chain.add(amd, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME);
  const bool has_address = chain.add(pci, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, chain.take()};
  api.vkGetPhysicalDeviceProperties2(device, &all);
  limits = all.properties.limits;
  largest_allocation = std::min<u64>(sizes.maxMemoryAllocationSize, 2 * kGiB);

  VkPhysicalDevice8BitStorageFeatures bytes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
  VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  chain.add(bytes, VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
  chain.add(halves);
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, chain.take()};
  api.vkGetPhysicalDeviceFeatures2(device, &features);
  has_8_bit_storage = bytes.storageBuffer8BitAccess != 0;
  has_16_bit_storage = halves.storageBuffer16BitAccess != 0;
  has_budget = chain.has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);

  VkPhysicalDeviceMemoryProperties2 heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  api.vkGetPhysicalDeviceMemoryProperties2(device, &heaps);
  memory = heaps.memoryProperties;
  main_heap = main_heap_of(memory);
  choose_queue_family(api, *this);

  info.name = std::data(all.properties.deviceName);
  info.vendor = vendor_name(all.properties.vendorID);
  if (has_address) info.pci = format_pci_address(pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
  info.uuid = format_uuid(id.deviceUUID);
  info.target = "spirv";
  const u32 version = all.properties.apiVersion;
  info.driver = fmt::format("Vulkan {}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
  if (driver.driverName[0] != '\0')
    info.driver +=
        fmt::format(" {} {}", std::data(driver.driverName), trimmed(split(std::data(driver.driverInfo), '(').front()));
  info.kind = kind_of(all.properties.deviceType);
  info.memory_bytes = memory.memoryHeaps[main_heap].size;
  info.cache_bytes = assumed_cache_bytes(info);
  add_amd_memory(info);
  constexpr u32 kUsualUnits = 32;
  const u32 units =
      nvidia.shaderSMCount + (amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray);
  info.compute_units = units > 0 ? units : kUsualUnits;
  if (info.kind == MemoryKind::software) info.compute_units = os::usable_processors();
  info.display = info.kind == MemoryKind::software ? false : has_connected_display(info.pci);
  info.allocation_limit_bytes = largest_allocation;
  lanes = std::bit_floor(
      std::min({kernels::kBlockThreads, limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]}));
  const u64 tile_bytes = u64{lanes} * kernels::kLoadsInFlight * kernels::kVectorBytes;
  info.launch_limit_bytes =
      std::min<u64>(limits.maxStorageBufferRange, limits.maxComputeWorkGroupCount[0] * tile_bytes);
  if (id.deviceLUIDValid != 0) info.luid = as_luid(std::data(id.deviceLUID));
  place_in_system(info);
  if (info.kind == MemoryKind::integrated) info.carve_out_bytes = amdgpu_total_bytes(info.pci).value_or(0);
}

}  // namespace vramwalk::vulkan
