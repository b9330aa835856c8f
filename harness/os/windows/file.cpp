#include "os/file.h"

#include "os/windows/api.h"

namespace vramwalk::os {

File::~File() {
  if (is_open()) ::CloseHandle(handle_of(*this));
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    DWORD written = 0;
    const auto count = static_cast<DWORD>(std::min<size_t>(bytes.size(), MAXLONG));
    require(::WriteFile(handle_of(*this), bytes.data(), count, &written, nullptr));
    bytes.remove_prefix(written);
  }
}

void File::flush_to_disk() const {
  // ERROR_INVALID_FUNCTION: this file system has nothing to flush.
  if (::FlushFileBuffers(handle_of(*this)) == FALSE && ::GetLastError() != ERROR_INVALID_FUNCTION) require(FALSE);
}

std::optional<std::string> File::read_some() const {
  std::string bytes(size_t{16} * 1024, '\0');
  DWORD count = 0;
  if (::ReadFile(handle_of(*this), bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) == FALSE) {
    if (::GetLastError() == ERROR_BROKEN_PIPE) return std::nullopt;
    if (::GetLastError() == ERROR_NO_DATA) return "";
    require(FALSE);
  }
  if (count == 0) return std::nullopt;
  bytes.resize(count);
  return bytes;
}

}  // namespace vramwalk::os
