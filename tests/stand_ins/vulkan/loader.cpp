// The way in, and the way on to the real loader.
#include "stand_ins/system.h"
#include "stand_ins/vulkan/driver.h"

#ifdef _WIN32
#include "os/windows/api.h"
#else
#include <dlfcn.h>
#endif

namespace vramwalk::sim::vulkan {
namespace {

VkInstance instance = nullptr;

PFN_vkGetInstanceProcAddr open_real_loader() {
  prepare_system();
#ifdef _WIN32
  // Wine's driver takes the place of a loader too, once the desktop's library is there.
  ::LoadLibraryW(L"user32.dll");
  return std::bit_cast<PFN_vkGetInstanceProcAddr>(
      ::GetProcAddress(::LoadLibraryW(L"winevulkan.dll"), "vkGetInstanceProcAddr"));
#else
  void* const loader = ::dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(::dlsym(loader, "vkGetInstanceProcAddr"));
#endif
}

}  // namespace

PFN_vkVoidFunction find_real(const char* name) {
  static const PFN_vkGetInstanceProcAddr find = open_real_loader();
  return find(instance, name);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance asked, const char* name) {
  instance = asked;
  for (const EntryPoints& own : {describing_entry_points(), memory_entry_points(), work_entry_points()}) {
    if (own.contains(name)) return own.at(name);
  }
  return find_real(name);
}

}  // namespace vramwalk::sim::vulkan
