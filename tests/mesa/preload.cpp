// Preloaded under Mesa's Vulkan drivers. It sends standard error, where they print their machine code, to the file that
// MESA_LISTING names, and adds a line there for each buffer that they ask the kernel for.
#include "mesa/preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

#include "os/files.h"

namespace vramwalk::test {
namespace {

// vramwalk keeps only the end of what a worker prints.
[[gnu::constructor]] void redirect_errors() {
  const auto path = os::environment("MESA_LISTING");
  if (path && os::read_attribute("/proc/self/cmdline").value_or("").find("--internal-worker") != std::string::npos)
    ::dup2(::open(path->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR), STDERR_FILENO);
}

}  // namespace

void log_buffer(u64 bytes, bool is_on_card, bool is_mappable) {
  const char* const on_card = is_mappable ? "window" : "card";
  fmt::print(stderr, "Buffer: {} {}\n", bytes, is_on_card ? on_card : "host");
}

}  // namespace vramwalk::test

// NOLINTNEXTLINE(cert-dcl50-cpp): the C library's signature
extern "C" [[gnu::visibility("default")]] int ioctl(int descriptor, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  if (const auto error = vramwalk::test::intercept_ioctl(descriptor, request, argument)) {
    errno = *error;
    return *error == 0 ? 0 : -1;
  }
  static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(::dlsym(RTLD_NEXT, "ioctl"));
  return next(descriptor, request, argument);
}
