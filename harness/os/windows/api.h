// Between our types and those that Windows calls take.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <boost/nowide/convert.hpp>
#include <system_error>

#include "os/file.h"

// Windows structures are meant to be given only the fields that are not zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace vramwalk::os {

using boost::nowide::narrow;
using boost::nowide::widen;

// STATUS_FATAL_APP_EXIT, under which Windows files a call of abort().
inline constexpr DWORD kAbortedStatus = 0x40000015;

inline std::error_code last_error() { return {static_cast<int>(::GetLastError()), std::system_category()}; }

inline void require(BOOL succeeded) {
  if (succeeded == FALSE) throw std::system_error(last_error());
}

// Owns any handle that CloseHandle takes. Throws where the call that gave it has failed.
inline File file_from(HANDLE handle) {
  require(static_cast<BOOL>(handle != nullptr && handle != INVALID_HANDLE_VALUE));
  return File(Handle{reinterpret_cast<std::intptr_t>(handle)});
}

inline HANDLE handle_of(Handle handle) {
  return reinterpret_cast<HANDLE>(handle);  // NOLINT(performance-no-int-to-ptr): it was one
}
inline HANDLE handle_of(const File& file) { return handle_of(file.handle()); }

// Null stands for the program itself.
inline std::wstring path_of_module(HMODULE module) {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(::GetModuleFileNameW(module, path.data(), UNICODE_STRING_MAX_CHARS));
  return path;
}

}  // namespace vramwalk::os
