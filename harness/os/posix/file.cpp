#include "os/file.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "os/posix/descriptor.h"

namespace vramwalk::os {

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

File::~File() {
  if (is_open()) ::close(descriptor_of(*this));
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_of(*this), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    bytes.remove_prefix(static_cast<size_t>(checked(static_cast<int>(written))));
  }
}

void File::flush_to_disk() const {
  // EINVAL: this file system has nothing to flush.
  if (::fdatasync(descriptor_of(*this)) != 0 && errno != EINVAL) checked(-1);
}

std::optional<std::string> File::read_some() const {
  std::string bytes(size_t{16} * 1024, '\0');
  const ssize_t count = ::read(descriptor_of(*this), bytes.data(), bytes.size());
  // ECONNRESET: the other end died with something unread.
  if (count == 0 || (count < 0 && errno == ECONNRESET)) return std::nullopt;
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return "";
  bytes.resize(static_cast<size_t>(checked(static_cast<int>(count))));
  return bytes;
}

}  // namespace vramwalk::os
