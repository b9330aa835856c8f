#pragma once

#include "base/line_buffer.h"
#include "model/device_info.h"
#include "os/file.h"

namespace vramwalk {

// The lines that the kernel logs about one card from now on, or from where an earlier worker had got to.
class KernelLog {
 public:
  KernelLog(const DeviceInfo& card, std::optional<u64> position);

  // Nothing where the log cannot be read.
  [[nodiscard]] std::optional<u64> position() const { return file_.is_open() ? std::optional(next_) : std::nullopt; }
  std::vector<std::string> new_lines();

 private:
  std::optional<std::string> read_more();
  [[nodiscard]] bool is_about_card(std::string_view line) const;

  std::string slot_;
  bool is_amd_;
  os::File file_;
  LineBuffer records_;
  u64 next_ = 0;
};

}  // namespace vramwalk
