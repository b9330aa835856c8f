#include "telemetry/kernel_log.h"

#include "os/files.h"
#include "telemetry/driver_log.h"

namespace vramwalk {
namespace {

class KernelLog final : public DriverLog {
 public:
  KernelLog(DeviceInfo card, std::optional<u64> position) : card_(std::move(card)), reader_(position.value_or(0)) {
    if (!position) reader_.read([](const KernelLine&) {});
  }

  [[nodiscard]] std::optional<u64> position() const override {
    return card_.pci.empty() ? std::nullopt : reader_.position();
  }

  std::vector<std::string> new_lines() override {
    std::vector<std::string> lines;
    reader_.read([&](const KernelLine& line) {
      if (line.is_about(card_)) lines.emplace_back(line.text);
    });
    return lines;
  }

 private:
  DeviceInfo card_;
  KernelLogReader reader_;
};

}  // namespace

// Through Linux 6.10, amdgpu's line about a timeout names no card, so every AMD card gets it.
bool KernelLine::is_about(const DeviceInfo& card) const {
  return !card.pci.empty() && (text.find(slot_of(card.pci)) != std::string_view::npos ||
                               (card.vendor == "AMD" && text.starts_with("[drm:amdgpu_job_timedout")));
}

KernelLogReader::KernelLogReader(u64 position) : next_(position) {
  try {
    file_ = os::open_to_follow(os::system_path("/dev/kmsg"));
  } catch (const std::system_error&) {
    return;  // most systems let only root read it
  }
}

std::optional<std::string> KernelLogReader::read_more() {
  while (file_.is_open()) {
    try {
      return file_.read_some();
    } catch (const std::system_error& error) {
      // A broken pipe means that the kernel overwrote lines before they were read.
      if (error.code() != std::errc::broken_pipe) break;
    }
  }
  return std::nullopt;
}

// A record is "priority,number,microseconds,flags;text".
void KernelLogReader::read(const std::function<void(const KernelLine&)>& on_line) {
  for (auto more = read_more(); more && !more->empty(); more = read_more()) {
    records_.feed(*more, [&](std::string_view record) {
      const size_t end = record.find(';');
      const auto fields = split(record.substr(0, end), ',');
      const auto number = end == std::string_view::npos || fields.size() < 3 ? std::nullopt : whole_number(fields[1]);
      if (!number || *number < next_) return;
      next_ = *number + 1;
      on_line({*number, ratio(whole_number(fields[2]).value_or(0), 1'000'000), record.substr(end + 1)});
    });
  }
}

std::unique_ptr<DriverLog> follow_kernel_log(const DeviceInfo& card, std::optional<u64> position) {
  return std::make_unique<KernelLog>(card, position);
}

}  // namespace vramwalk
