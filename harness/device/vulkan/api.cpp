#include "device/vulkan/api.h"

#include "device/backends.h"
#include "os/shared_library.h"

namespace vramwalk::vulkan {
namespace {

BackendUnavailable unavailable(const char* cause, const std::string& reason) {
  return BackendUnavailable({"vulkan", cause, reason, os::vulkan_files().remedy});
}

BackendUnavailable lack_of(const char* symbol) {
  return unavailable("broken-library", fmt::format("{} lacks {}", os::vulkan_files().candidates.front(), symbol));
}

PFN_vkGetInstanceProcAddr open_loader() {
  PFN_vkGetInstanceProcAddr find = nullptr;
  if (open_library("vulkan", os::vulkan_files()).bind(find, "vkGetInstanceProcAddr")) return find;
  throw lack_of("vkGetInstanceProcAddr");
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result == VK_ERROR_DEVICE_LOST)
    throw DeviceFault(fmt::format("{} returned VK_ERROR_DEVICE_LOST", call), DeviceFault::Kind::fault);
  if (result != VK_SUCCESS)
    throw std::runtime_error(fmt::format("{} returned Vulkan error {}", call, static_cast<int>(result)));
}

Api::Api() : find(open_loader()) {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "vramwalk", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance created = nullptr;
  const VkResult result =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&wanted, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw unavailable("no-device", "there is no driver for Vulkan 1.1");
  if (result != VK_SUCCESS) {
    throw BackendUnavailable(
        {"vulkan", kDriverError, fmt::format("the loader does not start: error {}", static_cast<int>(result)),
         os::platform() == Platform::windows ? "Install the card's driver again." : "Look at vulkaninfo."});
  }
  const auto require = [&](const char* name) {
    if (const PFN_vkVoidFunction function = find(created, name)) return function;
    throw lack_of(name);
  };
#define VRAMWALK_BIND(name) name = reinterpret_cast<PFN_##name>(require(#name));
  VRAMWALK_VULKAN_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
  instance = {created, [destroy = vkDestroyInstance](VkInstance handle) { destroy(handle, nullptr); }};
}

std::vector<VkPhysicalDevice> Api::physical_devices() const {
  auto devices = list_of<VkPhysicalDevice>(
      [&](u32* count, VkPhysicalDevice* items) { vkEnumeratePhysicalDevices(instance.get(), count, items); });
  std::erase_if(devices, [&](VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(device, &properties);
    return properties.apiVersion < VK_API_VERSION_1_1;
  });
  if (devices.empty()) throw unavailable("no-device", "no driver finds a device with Vulkan 1.1");
  return devices;
}

}  // namespace vramwalk::vulkan
