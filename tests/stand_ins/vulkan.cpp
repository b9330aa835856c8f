// libvulkan.so.1 over the real loader and a software driver, which it dresses up as the card in SIMULATED_VULKAN.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstring>
#include <fstream>
#include <map>
#include <thread>

#include "base/text.h"
#include "os/files.h"
#include "stand_ins/card_spec.h"
#include "stand_ins/runtime.h"

namespace {

using namespace vramwalk;
using namespace vramwalk::sim;

const CardSpec& card() {
  static const CardSpec spec = parse_cards(os::environment("SIMULATED_VULKAN").value_or("name=card")).at(0);
  return spec;
}

VkInstance instance = nullptr;
std::map<VkDeviceMemory, u32*> large_allocations;
u64 submissions = 0;

// With `lag`, an allocation counts against the budget until that long after it was freed.
struct Counted {
  VkDeviceMemory memory = nullptr;
  u64 bytes = 0;
  std::optional<Stopwatch> since_freed{};
};
std::vector<Counted> counted_allocations;

PFN_vkVoidFunction find_real(const char* name) {
  static void* const loader = ::dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(::dlsym(loader, "vkGetInstanceProcAddr"))(instance, name);
}

#define REAL(name) reinterpret_cast<PFN_##name>(find_real(#name))

template <class Structure>
Structure* in_chain(void* chain, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Structure*>(link);
}

// It has the UUID of the first simulated NVIDIA card, and the least limits that Vulkan allows.
void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
  REAL(vkGetPhysicalDeviceProperties2)(device, all);
  copy_text(std::data(all->properties.deviceName), VK_MAX_PHYSICAL_DEVICE_NAME_SIZE, card().name);
  all->properties.vendorID = 0x10de;
  // As a discrete card, the real time of a shared processor would count as slow memory.
  all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  all->properties.limits.maxComputeWorkGroupInvocations = 128;
  if (auto* id = in_chain<VkPhysicalDeviceIDProperties>(all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)) {
    std::memset(std::data(id->deviceUUID), 0xa1, VK_UUID_SIZE);
  }
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
  REAL(vkGetPhysicalDeviceFeatures2)(device, all);
  auto* const bytes = in_chain<VkPhysicalDevice8BitStorageFeatures>(
      all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES);
  if (bytes != nullptr && card().basic) bytes->storageBuffer8BitAccess = VK_FALSE;
}

void get_queue_families(VkPhysicalDevice device, u32* count, VkQueueFamilyProperties* families) {
  REAL(vkGetPhysicalDeviceQueueFamilyProperties)(device, count, families);
  if (families != nullptr) families->timestampValidBits = card().basic ? 0 : 36;
}

// A small device-local heap stands beside the main one, as on a card without resizable BAR.
void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* all) {
  REAL(vkGetPhysicalDeviceMemoryProperties2)(device, all);
  VkPhysicalDeviceMemoryProperties& memory = all->memoryProperties;
  memory.memoryHeapCount = 2;
  memory.memoryHeaps[0] = {card().memory / 8, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
  memory.memoryHeaps[1] = {card().memory, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
  memory.memoryTypes[0].heapIndex = 1;
  auto* const budget = in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  if (budget == nullptr) return;
  std::erase_if(counted_allocations, [](const Counted& each) {
    return each.since_freed && each.since_freed->seconds() > card().lag_seconds;
  });
  budget->heapBudget[1] = card().memory;
  budget->heapUsage[1] = 0;
  for (const Counted& each : counted_allocations) budget->heapUsage[1] += each.bytes;
}

VkResult list_extensions(VkPhysicalDevice device, const char* layer, u32* count, VkExtensionProperties* extensions) {
  const u32 added = card().lag_seconds > 0 ? 1 : 0;
  const VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
  if (extensions != nullptr && added > 0) extensions[*count] = {VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
  *count += added;
  return result;
}

// The real driver need not have the extension for a budget.
VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkDevice* device) {
  std::vector<const char*> names(info->ppEnabledExtensionNames,
                                 info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::erase(names, std::string_view(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME));
  VkDeviceCreateInfo wanted = *info;
  wanted.enabledExtensionCount = static_cast<u32>(names.size());
  wanted.ppEnabledExtensionNames = names.data();
  return REAL(vkCreateDevice)(physical, &wanted, callbacks, device);
}

// The staging buffer comes first, so the arena is the large allocation after it.
VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkDeviceMemory* memory) {
  static u64 large_ones = 0;
  const VkResult result = REAL(vkAllocateMemory)(device, info, callbacks, memory);
  if (result != VK_SUCCESS || info->allocationSize < kMiB) return result;
  if (++large_ones > 1) counted_allocations.push_back({*memory, info->allocationSize});
  if (large_ones == 2) {
    void* mapped = nullptr;
    REAL(vkMapMemory)(device, *memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    large_allocations[*memory] = static_cast<u32*>(mapped);
  }
  return result;
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* callbacks) {
  large_allocations.erase(memory);
  for (Counted& each : counted_allocations) {
    if (each.memory == memory && !each.since_freed) each.since_freed.emplace();
  }
  REAL(vkFreeMemory)(device, memory, callbacks);
}

VkResult submit(VkQueue queue, u32 count, const VkSubmitInfo* work, VkFence fence) {
  // Bits are set only while no earlier work runs.
  if (!card().defects.empty()) REAL(vkQueueWaitIdle)(queue);
  for (const auto& [memory, words] : large_allocations) {
    for (const Defect& defect : card().defects) words[defect.where.begin / sizeof(u32)] |= defect.mask;
  }
  static const bool was_lost_before = os::exists(card().once);
  if (++submissions <= card().lost || was_lost_before) return REAL(vkQueueSubmit)(queue, count, work, fence);
  if (card().has("refuses-submit")) return VK_ERROR_DEVICE_LOST;
  const std::ofstream has_been_lost(card().once);
  // A lost device may still signal its fences.
  return REAL(vkQueueSubmit)(queue, 0, work, fence);
}

VkResult wait_for_fences(VkDevice device, u32 count, const VkFence* fences, VkBool32 all, u64 timeout) {
  if (submissions > card().lost) std::this_thread::sleep_for(std::chrono::duration<double>(card().trap_seconds));
  return REAL(vkWaitForFences)(device, count, fences, all, timeout);
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance asked, const char* name) {  // NOLINT(readability-*)
  instance = asked;
  const std::map<std::string_view, PFN_vkVoidFunction> own{
      {"vkGetPhysicalDeviceProperties2", untyped(get_properties)},
      {"vkGetPhysicalDeviceFeatures2", untyped(get_features)},
      {"vkGetPhysicalDeviceQueueFamilyProperties", untyped(get_queue_families)},
      {"vkGetPhysicalDeviceMemoryProperties2", untyped(get_memory)},
      {"vkAllocateMemory", untyped(allocate_memory)},
      {"vkFreeMemory", untyped(free_memory)},
      {"vkEnumerateDeviceExtensionProperties", untyped(list_extensions)},
      {"vkCreateDevice", untyped(create_device)},
      {"vkWaitForFences", untyped(wait_for_fences)},
      {"vkQueueSubmit", untyped(submit)}};
  return own.contains(name) ? own.at(name) : find_real(name);
}
