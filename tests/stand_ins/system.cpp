#include "stand_ins/system.h"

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

void never_return() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

#ifdef _WIN32

os::HostPages lazy_zeros(u64 bytes) {
  void* const pages = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) throw std::bad_alloc();
  return {static_cast<std::byte*>(pages), os::Unmapper{bytes}};
}

void crash() { ::RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr); }
void be_killed(bool /*by_bus_error*/) { os::exit_at_once(1); }

bool has_loaded_cuda() { return ::GetModuleHandleW(L"nvcuda.dll") != nullptr; }

void prepare_system() {
  std::string error;
  os::SharedLibrary::open("wevtapi.dll", error);
}

#else

os::HostPages lazy_zeros(u64 bytes) {
  void* const pages =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(pages), os::Unmapper{bytes}};
}

void crash() { static_cast<void>(std::raise(SIGSEGV)); }
void be_killed(bool by_bus_error) { static_cast<void>(std::raise(by_bus_error ? SIGBUS : SIGKILL)); }
bool has_loaded_cuda() { return ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr; }
void prepare_system() {}

#endif

}  // namespace vramwalk::sim
