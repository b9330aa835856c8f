#include "telemetry/source.h"

#include <fmt/core.h>

#include "base/text.h"

namespace vramwalk {

std::vector<std::string> describe_holders(std::vector<MemoryHolder> holders) {
  constexpr size_t kMostNamed = 4;
  for (MemoryHolder& holder : holders) holder.program.erase(0, holder.program.find_last_of("/\\") + 1);
  std::erase_if(holders, [](const MemoryHolder& holder) { return holder.program.starts_with("vramwalk"); });
  std::ranges::stable_sort(holders, std::greater{}, &MemoryHolder::bytes);
  holders.resize(std::min(holders.size(), kMostNamed));
  return transformed(holders, [](const MemoryHolder& holder) {
    return holder.program.empty() ? fmt::format("pid {}", holder.id)
                                  : fmt::format("{} (pid {})", printable(holder.program), holder.id);
  });
}

std::unique_ptr<TelemetrySource> open_telemetry(const DeviceInfo& device) {
  if (auto nvidia = device.vendor == "NVIDIA" ? open_nvml(device) : nullptr) return nvidia;
  auto adapter = os::open_adapter(device.luid);
  return adapter ? watch_adapter(std::move(adapter)) : open_sysfs(device);
}

}  // namespace vramwalk
