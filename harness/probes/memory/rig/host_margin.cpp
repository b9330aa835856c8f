#include "probes/memory/rig/host_margin.h"

#include "os/host_memory.h"
#include "probes/memory/rig/budget.h"

namespace vramwalk {

HostMargin::HostMargin(const DeviceInfo& device) {
  if (device.kind == MemoryKind::integrated && device.carve_out_bytes == 0 && !device.under_wddm)
    margin_bytes_ = host_margin_for(device, os::host_available_bytes());
}

Buffer HostMargin::allocate(Device& device, u64 bytes) {
  if (margin_bytes_ == 0) return device.allocate(bytes);
  const u64 available = os::host_available_bytes();
  if (subtract_or_zero(available, subtract_or_zero(bytes, pooled_bytes_)) < margin_bytes_ / 2) return {};
  const auto buffer = std::make_shared<Buffer>(device.allocate(bytes));
  if (!*buffer) return {};
  const u64 fall = subtract_or_zero(available, os::host_available_bytes());
  pooled_bytes_ = subtract_or_zero(pooled_bytes_, subtract_or_zero(bytes, fall));
  return {buffer->at(0).handle, [this, buffer, bytes] {
            const u64 before = os::host_available_bytes();
            *buffer = {};
            pooled_bytes_ += subtract_or_zero(bytes, subtract_or_zero(os::host_available_bytes(), before));
          }};
}

std::optional<std::string> HostMargin::shortage() {
  constexpr double kSecondsBetweenReadings = 0.1;
  if (margin_bytes_ == 0 || shortage_ || since_reading_.seconds() < kSecondsBetweenReadings) return shortage_;
  since_reading_ = {};
  if (const u64 available = os::host_available_bytes(); available < margin_bytes_ / 4) {
    shortage_ = fmt::format(
        "the test was stopped with only {} of the host's RAM left, before the machine could freeze; close other "
        "programs",
        format_bytes(available));
  }
  return shortage_;
}

}  // namespace vramwalk
