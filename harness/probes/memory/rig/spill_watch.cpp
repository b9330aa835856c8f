#include "probes/memory/rig/spill_watch.h"

#include "device/sysfs.h"

namespace vramwalk {

SpillWatch::SpillWatch(const DeviceInfo& device)
    : pci_(device.pci),
      is_vulkan_(device.backend == "vulkan"),
      host_bytes_before_(device.has_own_memory() ? amdgpu_host_bytes(pci_) : std::nullopt),
      free_bytes_before_(amdgpu_free_bytes(pci_)) {}

u64 SpillWatch::spilled_bytes(const Arena& arena) const {
  if (!host_bytes_before_ || arena.size() == 0) return 0;
  // Allocations move whole, so a smaller rise is another program's.
  const u64 rise = subtract_or_zero(amdgpu_host_bytes(pci_).value_or(0), *host_bytes_before_);
  // But Vulkan fills a card's small heap with small ones, and there the process's own account can be held against it.
  constexpr u64 kSmallRise = 16 * kMiB;
  const u64 own = amdgpu_own_bytes(pci_);
  const u64 half_of_largest = std::ranges::max(arena.allocations(), {}, &Range::size).size() / 2;
  if (rise < (is_vulkan_ && own > 0 ? std::min(kSmallRise, half_of_largest) : half_of_largest)) return 0;

  // So is any rise while the whole arena is on the card: by this process's own account, or because the card has
  // taken that much and has room for as much again.
  if (own >= arena.size()) return 0;
  const u64 free = amdgpu_free_bytes(pci_).value_or(0);
  const bool has_room = free >= arena.size() && subtract_or_zero(free_bytes_before_.value_or(0), free) >= arena.size();
  return has_room ? 0 : std::min(rise, arena.size());
}

}  // namespace vramwalk
