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

using Extensions = std::vector<std::string>;

Extensions extensions_of(const Api& api, VkPhysicalDevice device) {
  const auto listed = list_of<VkExtensionProperties>([&](u32* count, VkExtensionProperties* items) {
    api.vkEnumerateDeviceExtensionProperties(device, nullptr, count, items);
  });
  return transformed(listed,
                     [](const VkExtensionProperties& each) { return std::string(std::data(each.extensionName)); });
}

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

void read_heaps(const Api& api, Physical& physical) {
  VkPhysicalDeviceMemoryProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  api.vkGetPhysicalDeviceMemoryProperties2(physical.handle, &all);
  physical.memory = all.memoryProperties;
  DeviceInfo& info = physical.info;
  physical.heaps = heaps_to_test(physical.memory, info);
  info.memory_bytes = sum_of(physical.heaps, &Heap::bytes);
  if (info.kind != MemoryKind::integrated) return;
  // Only AMD's driver for Windows keeps the two apart. Linux tells the size itself.
  const u64 local_bytes = sum_of(filtered(physical.heaps, &Heap::is_local), &Heap::bytes);
  const bool is_apart = info.platform == Platform::windows && info.vendor == "AMD" && local_bytes < info.memory_bytes;
  info.carve_out_bytes = is_apart ? local_bytes : amdgpu_total_bytes(info.pci).value_or(0);
}

void read_features(const Api& api, Physical& physical, const Extensions& extensions, VkDriverId driver) {
  VkPhysicalDevice8BitStorageFeatures bytes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
  VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDeviceShaderFloat16Int8Features small{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceShaderSMBuiltinsFeaturesNV units{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_FEATURES_NV};
  VkPhysicalDeviceVulkanMemoryModelFeatures model{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures groups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  MatrixFeatures matrices;
  Chain chain;
  chain.add(bytes, includes(extensions, VK_KHR_8BIT_STORAGE_EXTENSION_NAME));
  chain.add(halves);
  chain.add(small, includes(extensions, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME));
  chain.add(units, includes(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME));
  chain.add(model, includes(extensions, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME));
  chain.add(groups, includes(extensions, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME));
  chain.add(matrices, includes(extensions, kMatrixExtension) && has_sound_matrices(driver, physical.info.kind));
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, chain.first()};
  api.vkGetPhysicalDeviceFeatures2(physical.handle, &all);
  physical.has_budget = includes(extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  physical.has_8_bit_storage = bytes.storageBuffer8BitAccess != 0;
  physical.has_16_bit_storage = halves.storageBuffer16BitAccess != 0;
  physical.has_fp16 = small.shaderFloat16 != 0;
  physical.has_fp64 = all.features.shaderFloat64 != 0;
  physical.info.has_unit_ids = units.shaderSMBuiltins != 0;
  if ((matrices.has_matrices & model.vulkanMemoryModel & model.vulkanMemoryModelDeviceScope &
       groups.subgroupSizeControl & groups.computeFullSubgroups & small.shaderFloat16 & small.shaderInt8) != 0)
    physical.matrices = find_matrix_shapes(api, physical.handle);
}

// What one allocation and one launch can have.
void set_limits(Physical& physical, u64 allocation_bytes) {
  const VkPhysicalDeviceLimits& limits = physical.limits;
  DeviceInfo& info = physical.info;
  info.allocation_limit_bytes = physical.largest_allocation = round_down(allocation_bytes, kDriverPageBytes);
  info.shared_bytes = limits.maxComputeSharedMemorySize;
  info.block_threads = std::bit_floor(
      std::min({kernels::kBlockThreads, limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]}));
  const u64 tile_bytes = u64{info.block_threads} * kernels::kLoadsInFlight * kernels::kVectorBytes;
  info.launch_limit_bytes =
      std::min<u64>(limits.maxStorageBufferRange, limits.maxComputeWorkGroupCount[0] * tile_bytes);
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
  const Extensions extensions = extensions_of(api, device);
  VkPhysicalDeviceIDProperties id{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties sizes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDevicePCIBusInfoPropertiesEXT pci{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCorePropertiesAMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
  VkPhysicalDeviceMaintenance4Properties buffers{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, nullptr,
                                                 kMaxSize};
  VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  const bool has_address = includes(extensions, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  Chain chain;
  chain.add(id);
  chain.add(sizes);
  chain.add(subgroups);
  chain.add(buffers, includes(extensions, VK_KHR_MAINTENANCE_4_EXTENSION_NAME));
  chain.add(driver, includes(extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME));
  chain.add(nvidia, includes(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME));
  chain.add(amd, includes(extensions, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME));
  chain.add(pci, has_address);
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, chain.first()};
  api.vkGetPhysicalDeviceProperties2(device, &all);
  info.kind = kind_of(all.properties.deviceType);
  limits = all.properties.limits;
  // With its usual 32, an Arc has too few registers for the matrices.
  constexpr u32 kSubgroupOfArc = 16;
  subgroup_threads = driver.driverID == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA ? kSubgroupOfArc : subgroups.subgroupSize;
  set_limits(*this, std::min(sizes.maxMemoryAllocationSize, buffers.maxBufferSize));
  read_features(api, *this, extensions, driver.driverID);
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
  if (id.deviceLUIDValid != 0) info.luid = as_luid(std::data(id.deviceLUID));
  place_in_system(info);
  read_heaps(api, *this);
  info.cache_bytes = assumed_cache_bytes(info);
  add_amd_memory(info);
  constexpr u32 kUsualUnits = 32;
  const u32 units =
      nvidia.shaderSMCount + (amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray);
  info.compute_units = units > 0 ? units : kUsualUnits;
  if (info.kind == MemoryKind::software) info.compute_units = os::usable_processors();
  info.display = info.kind == MemoryKind::software ? false : has_connected_display(info.pci);
}

}  // namespace vramwalk::vulkan
