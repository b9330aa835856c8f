#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace vramwalk::os {

// An open file or pipe. Failures throw std::system_error.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  void write(std::string_view bytes) const;
  void flush_to_disk() const;

  // The next bytes: none where a non-blocking pipe is empty for now, and nothing at the end.
  [[nodiscard]] std::optional<std::string> read_some() const;

 private:
  int number_ = -1;
};

// Throws std::system_error for errno where a system call's result is negative.
int checked(int result);

}  // namespace vramwalk::os
