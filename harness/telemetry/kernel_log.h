#pragma once

#include <functional>
#include <string_view>

#include "base/line_buffer.h"
#include "model/device_info.h"
#include "os/file.h"

namespace vramwalk {

// One record of the Linux kernel's log.
struct KernelLine {
  u64 number = 0;
  double seconds = 0;  // since the machine started, without the time that it slept
  std::string_view text;

  [[nodiscard]] bool is_about(const DeviceInfo& card) const;
};

// Reads the kernel's log from the record with that number on.
class KernelLogReader {
 public:
  explicit KernelLogReader(u64 position);

  // The number of the next record. Nothing where the log cannot be read.
  [[nodiscard]] std::optional<u64> position() const { return file_.is_open() ? std::optional(next_) : std::nullopt; }
  // All the records that are there now.
  void read(const std::function<void(const KernelLine&)>& on_line);

 private:
  std::optional<std::string> read_more();

  os::File file_;
  LineBuffer records_;
  u64 next_;
};

}  // namespace vramwalk
