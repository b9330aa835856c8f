#pragma once

#include "probes/memory/rig/arena.h"

namespace vramwalk {

// Notices when amdgpu moves buffers from the card to the host's RAM, which it does without telling their owner.
class SpillWatch {
 public:
  // Before the arena is taken.
  explicit SpillWatch(const DeviceInfo& device);

  // How much of the arena seems to be in the host's RAM now. No pinned memory may be held, since it counts there too.
  [[nodiscard]] u64 spilled_bytes(const Arena& arena) const;

 private:
  std::string pci_;
  bool is_vulkan_;
  std::optional<u64> host_bytes_before_;
  std::optional<u64> free_bytes_before_;
};

}  // namespace vramwalk
