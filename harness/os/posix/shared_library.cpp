#include "os/shared_library.h"

#include <dlfcn.h>
#include <link.h>

namespace vramwalk::os {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& error) {
  if (void* const handle = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return SharedLibrary(handle);
  const std::string message = ::dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it per thread
  if (!message.starts_with(name + ": cannot open shared object file: No such file")) error = message;
  return std::nullopt;
}

void* SharedLibrary::find(const char* name) const { return ::dlsym(handle_, name); }

std::string SharedLibrary::path() const {
  const link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

}  // namespace vramwalk::os
