#include "stand_ins/system.h"

#include <bit>
#include <csignal>
#include <new>
#include <thread>

#ifdef _WIN32
#include "os/process.h"
#include "os/shared_library.h"
#include "os/windows/api.h"
#else
#include <dlfcn.h>
#include <sys/mman.h>
#endif

namespace vramwalk::sim {

using Figure = u64 (*)();

void never_return() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

#ifdef _WIN32

namespace {

constexpr const char* kCudaLibrary = "nvcuda.dll";
constexpr const char* kVulkanLibrary = "vulkan-1.dll";

Figure find_figure(const char* library, const char* function) {
  HMODULE loaded = ::GetModuleHandleA(library);
  return loaded == nullptr ? nullptr : std::bit_cast<Figure>(::GetProcAddress(loaded, function));
}

}  // namespace

os::HostPages lazy_zeros(u64 bytes) {
  void* const pages = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(pages), os::Unmapper{bytes}};
}

void crash() { ::RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr); }
void be_killed(bool /*by_bus_error*/) { os::exit_at_once(1); }

void prepare_system() {
  std::string error;
  os::SharedLibrary::open("wevtapi.dll", error);
}

#else

namespace {

constexpr const char* kCudaLibrary = "libcuda.so.1";
constexpr const char* kVulkanLibrary = "libvulkan.so.1";

Figure find_figure(const char* library, const char* function) {
  void* const loaded = ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return loaded == nullptr ? nullptr : reinterpret_cast<Figure>(::dlsym(loaded, function));
}

}  // namespace

os::HostPages lazy_zeros(u64 bytes) {
  void* const pages =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(pages), os::Unmapper{bytes}};
}

void crash() { static_cast<void>(std::raise(SIGSEGV)); }
void be_killed(bool by_bus_error) { static_cast<void>(std::raise(by_bus_error ? SIGBUS : SIGKILL)); }
void prepare_system() {}

#endif

std::vector<u64> ask_drivers(const char* function) {
  std::vector<u64> figures;
  for (const char* library : {kCudaLibrary, kVulkanLibrary, "amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"}) {
    if (const Figure figure = find_figure(library, function)) figures.push_back(figure());
  }
  return figures;
}

bool has_loaded_driver() { return !ask_drivers("simulated_contexts").empty(); }

bool is_at_full_clock() {
  const auto is_open = [](const char* library) {
    const Figure contexts = find_figure(library, "simulated_contexts");
    return contexts != nullptr && contexts() > 0;
  };
  return is_open(kVulkanLibrary) && !is_open(kCudaLibrary);
}

}  // namespace vramwalk::sim
