// Keeps part of the host's RAM free while an integrated GPU takes the rest. Linux can neither swap out nor kill for
// what a driver holds, so a DGX Spark or a Jetson that runs out freezes. For any other device these do nothing.
#pragma once

#include "base/stopwatch.h"
#include "base/units.h"
#include "device/device.h"

namespace vramwalk {

class HostMargin {
 public:
  // Before the memory is taken.
  explicit HostMargin(const DeviceInfo& device);

  // The most to take between two looks at what is left.
  [[nodiscard]] u64 step_bytes() const { return margin_bytes_ == 0 ? kMaxSize : margin_bytes_ / 4; }

  // Empty where it would leave less than half of the margin. The buffer must not outlive this.
  Buffer allocate(Device& device, u64 bytes);

  // A reason to end the test, and so free its memory, once other programs have left less than a quarter of the margin.
  std::optional<std::string> shortage();

 private:
  u64 margin_bytes_ = 0;
  u64 pooled_bytes_ = 0;  // freed, but kept by the driver for its next allocation, so Linux does not call it available
  Stopwatch since_reading_;
  std::optional<std::string> shortage_;
};

}  // namespace vramwalk
