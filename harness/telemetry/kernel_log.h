#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/range.h"
#include "os/descriptor.h"

namespace vramwalk {

// The lines that the kernel logs about one card from now on, or from where an earlier worker had got to.
class KernelLog {
 public:
  KernelLog(const std::string& pci, std::optional<u64> position);

  // Nothing where the log cannot be read.
  [[nodiscard]] std::optional<u64> position() const { return file_.is_open() ? std::optional(next_) : std::nullopt; }
  std::vector<std::string> new_lines();

 private:
  std::optional<std::string> read_more();

  std::string slot_;
  os::Descriptor file_;
  std::string unread_;
  u64 next_ = 0;
};

}  // namespace vramwalk
