#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace vramwalk::os {

// What the system calls an open file or a process. Only the code for that system reads it.
enum class Handle : std::intptr_t { none = -1 };  // NOLINT(performance-enum-size): it holds any of them

// An open file or pipe. Failures throw std::system_error.
class File {
 public:
  File() = default;
  explicit File(Handle handle) : handle_(handle) {}
  File(File&& other) noexcept : handle_(std::exchange(other.handle_, Handle::none)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] Handle handle() const { return handle_; }
  [[nodiscard]] bool is_open() const { return handle_ != Handle::none; }

  void write(std::string_view bytes) const;
  void flush_to_disk() const;

  // The next bytes: none where a non-blocking pipe is empty for now, and nothing at the end.
  [[nodiscard]] std::optional<std::string> read_some() const;

 private:
  Handle handle_ = Handle::none;
};

}  // namespace vramwalk::os
