// The calls by which the ROCm runtime reaches the kernel: a few of libc's, and the little that it asks of libdrm.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/ioctl.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>

#include "base/text.h"
#include "mock_kfd/driver/driver.h"
#include "os/files.h"

namespace vramwalk::mock_kfd {
namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

std::string redirected(std::string_view path) {
  const bool is_topology = path.starts_with("/sys/devices/virtual/kfd") || path.starts_with("/sys/class/kfd");
  return (is_topology ? os::environment("MOCK_KFD_ROOT").value_or("") : "").append(path);
}

// All nodes are one file, so libdrm's calls mean the card whose render node was opened last.
thread_local Card* last_opened = nullptr;

int open_render_node(int minor) {
  last_opened = Driver::instance().card_at(static_cast<u64>(minor - kFirstRenderMinor));
  if (last_opened != nullptr) return Driver::instance().open_node();
  errno = ENOENT;
  return -1;
}

// AMDGPU_FAMILY_*, from the kernel's amdgpu_drm.h.
u32 family_of(const Chip& chip) {
  constexpr auto kFamilies = std::to_array<std::pair<std::string_view, u32>>({{"gfx8", 130},
                                                                              {"gfx9", 141},
                                                                              {"gfx10", 143},
                                                                              {"gfx1103", 148},
                                                                              {"gfx115", 150},
                                                                              {"gfx11", 145},
                                                                              {"gfx12", 152}});
  for (const auto& [prefix, family] : kFamilies) {
    if (chip.name.starts_with(prefix)) return family;
  }
  return 0;
}

// The start of libdrm's amdgpu_gpu_info.
struct GpuInfo {
  std::array<u32, 3> chip_ids{};
  u32 family = 0;
  std::array<u32, 14> clocks_and_units{};
  u32 counter_khz = 0;
};

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...) {
  constexpr std::string_view kRenderNode = "/dev/dri/renderD";
  const std::string_view name = path;
  if (name == "/dev/kfd") return Driver::instance().open_node();
  if (name.starts_with(kRenderNode))
    return open_render_node(static_cast<int>(whole_number(name.substr(kRenderNode.size())).value_or(0)));
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return real<int(const char*, int, ...)>("open")(redirected(name).c_str(), flags, mode);
}

FILE* fopen(const char* path, const char* mode) {
  return real<FILE*(const char*, const char*)>("fopen")(redirected(path).c_str(), mode);
}

DIR* opendir(const char* path) { return real<DIR*(const char*)>("opendir")(redirected(path).c_str()); }

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* const arguments = va_arg(rest, void*);
  va_end(rest);
  if (!Driver::is_node(descriptor)) return real<int(int, unsigned long, ...)>("ioctl")(descriptor, request, arguments);
  const int error = Driver::instance().serve(request, arguments);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

// ROCm 5 would leave a table for performance counters in /dev/shm, and does without if it cannot.
sem_t* sem_open(const char* name, int flags, ...) noexcept {
  if (std::string_view(name).find("hsakmt") != std::string_view::npos) {
    errno = ENOSYS;
    return SEM_FAILED;
  }
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  const auto value = va_arg(rest, unsigned);
  va_end(rest);
  return real<sem_t*(const char*, int, ...)>("sem_open")(name, flags, mode, value);
}

int drmOpenRender(int minor) { return open_render_node(minor); }

int amdgpu_device_initialize(int /*descriptor*/, u32* drm_major, u32* drm_minor, Card** device) {
  *drm_major = 3;
  *drm_minor = 49;
  *device = last_opened;
  return 0;
}

int amdgpu_device_deinitialize(Card* /*device*/) { return 0; }
int amdgpu_device_get_fd(Card* /*device*/) { return Driver::instance().open_node(); }
const char* amdgpu_get_marketing_name(Card* /*device*/) { return "Mock Radeon"; }

int amdgpu_query_gpu_info(Card* device, GpuInfo* info) {
  *info = {.family = family_of(device->chip), .counter_khz = Clock::kTicksPerSecond / 1000};
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace vramwalk::mock_kfd
