#include "base/line_buffer.h"
#include "os/files.h"
#include "telemetry/driver_log.h"

namespace vramwalk {
namespace {

class KernelLog final : public DriverLog {
 public:
  KernelLog(const DeviceInfo& card, std::optional<u64> position);

  [[nodiscard]] std::optional<u64> position() const override {
    return file_.is_open() ? std::optional(next_) : std::nullopt;
  }
  std::vector<std::string> new_lines() override;

 private:
  std::optional<std::string> read_more();
  [[nodiscard]] bool is_about_card(std::string_view line) const;

  std::string slot_;
  bool is_amd_;
  os::File file_;
  LineBuffer records_;
  u64 next_ = 0;
};

KernelLog::KernelLog(const DeviceInfo& card, std::optional<u64> position)
    : slot_(slot_of(card.pci)), is_amd_(card.vendor == "AMD"), next_(position.value_or(0)) {
  if (slot_.empty()) return;
  try {
    file_ = os::open_to_follow(os::system_path("/dev/kmsg"));
  } catch (const std::system_error&) {
    return;
  }
  if (!position) new_lines();
}

std::optional<std::string> KernelLog::read_more() {
  for (;;) {
    try {
      return file_.read_some();
    } catch (const std::system_error& error) {
      // A broken pipe means that the kernel overwrote lines before they were read.
      if (error.code() != std::errc::broken_pipe) return std::nullopt;
    }
  }
}

// Through Linux 6.10, amdgpu's line about a timeout names no card, so every AMD card gets it.
bool KernelLog::is_about_card(std::string_view line) const {
  return line.find(slot_) != std::string_view::npos || (is_amd_ && line.starts_with("[drm:amdgpu_job_timedout"));
}

// A record is "priority,number,time,flags;text".
std::vector<std::string> KernelLog::new_lines() {
  constexpr size_t kMostLines = 256;
  std::vector<std::string> lines;
  for (auto more = file_.is_open() ? read_more() : std::nullopt; more && !more->empty(); more = read_more()) {
    records_.feed(*more, [&](std::string_view record) {
      const size_t end = record.find(';');
      const auto fields = split(record.substr(0, end), ',');
      const auto number = end == std::string_view::npos || fields.size() < 3 ? std::nullopt : whole_number(fields[1]);
      if (!number || *number < next_) return;
      next_ = *number + 1;
      if (lines.size() < kMostLines && is_about_card(record.substr(end + 1)))
        lines.emplace_back(record.substr(end + 1));
    });
  }
  return lines;
}

}  // namespace

std::unique_ptr<DriverLog> follow_kernel_log(const DeviceInfo& card, std::optional<u64> position) {
  return std::make_unique<KernelLog>(card, position);
}

}  // namespace vramwalk
