#include "os/shared_library.h"

#include "os/files.h"
#include "os/windows/api.h"

namespace vramwalk::os {
namespace {

Path system_folder() {
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(::GetSystemDirectoryW(folder.data(), MAX_PATH));
  return narrow(folder);
}

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& error) {
  // A name with a folder replaces the system's.
  const Path path = system_folder() / Path(name);
  if (HMODULE library =
          ::LoadLibraryExW(path.c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR))
    return SharedLibrary(library);
  // The code is the same whether this library is missing, or one that it needs.
  if (const std::error_code cause = last_error(); os::exists(path)) error = path.string() + ": " + cause.message();
  return std::nullopt;
}

void* SharedLibrary::find(const char* name) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::string SharedLibrary::path() const { return narrow(path_of_module(static_cast<HMODULE>(handle_))); }

}  // namespace vramwalk::os
