// What the cards say of themselves. A card's handle is its description.
#include <atomic>
#include <bit>
#include <cstring>

#include "os/files.h"
#include "stand_ins/runtime.h"
#include "stand_ins/vulkan/driver.h"

namespace vramwalk::sim::vulkan {
namespace {

std::vector<CardSpec> cards = parse_cards(os::environment("SIMULATED_VULKAN").value_or("name=card"));
VkPhysicalDevice real_device = nullptr;
std::atomic<const CardSpec*> opened = nullptr;

const CardSpec& card_of(VkPhysicalDevice device) { return *reinterpret_cast<const CardSpec*>(device); }

template <class Structure>
Structure* in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseOutStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return std::bit_cast<Structure*>(link);
}

// The real driver need not have them.
std::vector<std::string_view> added_extensions(const CardSpec& card) {
  std::vector<std::string_view> names;
  if (!card.basic) names.emplace_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  if (card.vendor != "nvidia") names.emplace_back(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  if (card.has("unit-ids")) names.emplace_back(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
  return names;
}

VkResult list_cards(VkInstance owner, u32* count, VkPhysicalDevice* devices) {
  u32 one = 1;
  REAL(vkEnumeratePhysicalDevices)(owner, &one, &real_device);
  *count = static_cast<u32>(cards.size());
  for (u32 i = 0; devices != nullptr && i < *count; ++i) devices[i] = reinterpret_cast<VkPhysicalDevice>(&cards[i]);
  return VK_SUCCESS;
}

VkResult list_extensions(VkPhysicalDevice device, const char* layer, u32* count, VkExtensionProperties* extensions) {
  const VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(real_device, layer, count, extensions);
  for (const std::string_view name : added_extensions(card_of(device))) {
    if (extensions != nullptr) copy_text(std::data(extensions[*count].extensionName), VK_MAX_EXTENSION_NAME_SIZE, name);
    ++*count;
  }
  return result;
}

void get_plain_properties(VkPhysicalDevice /*device*/, VkPhysicalDeviceProperties* properties) {
  REAL(vkGetPhysicalDeviceProperties)(real_device, properties);
}

// So that it is the twin of the first simulated card of its vendor.
void identify(const CardSpec& card, void* chain) {
  const int bus = card.vulkan_bus();
  if (auto* id = in_chain<VkPhysicalDeviceIDProperties>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)) {
    std::memset(std::data(id->deviceUUID), 0xa0 + bus, VK_UUID_SIZE);
    const u64 luid = luid_on_bus(bus);
    std::memcpy(std::data(id->deviceLUID), &luid, sizeof luid);
    id->deviceLUIDValid = card.budget != 0 ? VK_TRUE : VK_FALSE;
  }
  if (auto* pci = in_chain<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT))
    *pci = {pci->sType, pci->pNext, 0, static_cast<u32>(bus), 0, 0};
  if (auto* driver =
          in_chain<VkPhysicalDeviceDriverProperties>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
      driver != nullptr && card.vendor == "amd")
    driver->driverID = VK_DRIVER_ID_AMD_PROPRIETARY;
}

// It has the least block size that Vulkan allows.
void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  constexpr u32 kThreads = 128;
  const CardSpec& card = card_of(device);
  REAL(vkGetPhysicalDeviceProperties2)(real_device, all);
  VkPhysicalDeviceProperties& properties = all->properties;
  copy_text(std::data(properties.deviceName), VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, card.name);
  properties.vendorID =
      std::map<std::string, u32>{{"nvidia", 0x10de}, {"amd", 0x1002}, {"intel", 0x8086}}.at(card.vendor);
  properties.deviceType =
      card.has("discrete") ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  properties.limits.maxComputeWorkGroupInvocations = kThreads;
  properties.limits.timestampPeriod = 1;
  identify(card, all->pNext);
  if (auto* sizes = in_chain<VkPhysicalDeviceMaintenance3Properties>(
          all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES))
    sizes->maxMemoryAllocationSize = card.largest;
  // Each wave of a block passes for one multiprocessor.
  if (auto* units = in_chain<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
          all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV))
    units->shaderSMCount = kThreads / 32;
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
  REAL(vkGetPhysicalDeviceFeatures2)(real_device, all);
  if (auto* units = in_chain<VkPhysicalDeviceShaderSMBuiltinsFeaturesNV>(
          all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_FEATURES_NV))
    units->shaderSMBuiltins = VK_TRUE;
  if (!card_of(device).basic) return;
  all->features.shaderFloat64 = VK_FALSE;
  if (auto* bytes = in_chain<VkPhysicalDevice8BitStorageFeatures>(
          all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES))
    bytes->storageBuffer8BitAccess = VK_FALSE;
}

// The function is newer than Debian 12's headers.
VkResult list_matrices(VkPhysicalDevice /*device*/, u32* count, void* matrices) {
  return reinterpret_cast<decltype(&list_matrices)>(find_real("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"))(
      real_device, count, matrices);
}

void get_queue_families(VkPhysicalDevice device, u32* count, VkQueueFamilyProperties* families) {
  REAL(vkGetPhysicalDeviceQueueFamilyProperties)(real_device, count, families);
  if (families != nullptr) families->timestampValidBits = card_of(device).basic ? 0 : 36;
}

void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* all) {
  constexpr VkMemoryPropertyFlags kMappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const CardSpec& card = card_of(device);
  VkPhysicalDeviceMemoryProperties& memory = all->memoryProperties;
  memory.memoryTypes[kMainHeap] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, kMainHeap};
  memory.memoryTypes[kHostHeap] = {kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kHostHeap};
  memory.memoryTypes[kWindowHeap] = {kMappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, kWindowHeap};
  memory.memoryTypeCount = memory.memoryHeapCount = heap_bytes(card, kWindowHeap) > 0 ? 3 : 2;
  auto* const budget = in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  for (u32 heap = 0; heap < memory.memoryHeapCount; ++heap) {
    memory.memoryHeaps[heap] = {heap_bytes(card, heap), heap == kHostHeap ? 0U : u32{VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}};
    if (budget == nullptr) continue;
    budget->heapBudget[heap] = heap_bytes(card, heap);
    budget->heapUsage[heap] = used_bytes_of(heap);
  }
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkDevice* device) {
  const CardSpec& card = card_of(physical);
  if (card.calls.contains("vkCreateDevice")) return VK_ERROR_INITIALIZATION_FAILED;
  std::vector<const char*> names(info->ppEnabledExtensionNames,
                                 info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::erase_if(names, [&](std::string_view name) { return includes(added_extensions(card), name); });
  if (auto* units = in_chain<VkPhysicalDeviceShaderSMBuiltinsFeaturesNV>(
          info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_FEATURES_NV))
    units->shaderSMBuiltins = VK_FALSE;
  VkDeviceCreateInfo wanted = *info;
  wanted.enabledExtensionCount = static_cast<u32>(names.size());
  wanted.ppEnabledExtensionNames = names.data();
  opened = &card;
  return REAL(vkCreateDevice)(real_device, &wanted, callbacks, device);
}

}  // namespace

const CardSpec& open_card() { return *opened; }

// For the stand-in for NVML.
extern "C" u64 simulated_contexts() { return opened == nullptr ? 0 : 1; }

// NVIDIA counts the window in the main heap too. Another vendor's integrated GPU has only the window for itself.
u64 heap_bytes(const CardSpec& card, u32 heap) {
  const bool shares_ram = card.vendor != "nvidia" && !card.has("discrete");
  if (heap == kHostHeap) return shares_ram ? card.memory - card.window : kGiB;
  if (card.vendor == "nvidia") return heap == kMainHeap ? card.memory : card.memory / 8;
  if (shares_ram) return heap == kMainHeap ? card.window : 0;
  return heap == kMainHeap ? card.memory - card.window : card.window;
}

EntryPoints describing_entry_points() {
  return {IN_PLACE_OF(vkEnumeratePhysicalDevices, list_cards),
          IN_PLACE_OF(vkEnumerateDeviceExtensionProperties, list_extensions),
          IN_PLACE_OF(vkGetPhysicalDeviceProperties, get_plain_properties),
          IN_PLACE_OF(vkGetPhysicalDeviceProperties2, get_properties),
          IN_PLACE_OF(vkGetPhysicalDeviceFeatures2, get_features),
          IN_PLACE_OF(vkGetPhysicalDeviceQueueFamilyProperties, get_queue_families),
          IN_PLACE_OF(vkGetPhysicalDeviceMemoryProperties2, get_memory),
          IN_PLACE_OF(vkCreateDevice, create_device),
          {"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", reinterpret_cast<PFN_vkVoidFunction>(list_matrices)}};
}

}  // namespace vramwalk::sim::vulkan
