#include "probes/memory/rig/budget.h"

#include <bit>

#include "kernels/memory/abi.h"

namespace vramwalk {
namespace {

u64 headroom_for(const DeviceInfo& device, u64 free_bytes) {
  if (device.kind != MemoryKind::discrete) {
    // The host has no use for a carve-out, and a desktop that finds it full takes the host's RAM, which is as fast.
    const u64 of_host =
        device.in_carve_out ? 0 : subtract_or_zero(free_bytes, device.backend == "vulkan" ? device.carve_out_bytes : 0);
    return std::max(host_margin_for(device, of_host), (free_bytes - of_host) / 50);
  }
  return headroom_of_card(device);
}

}  // namespace

u64 host_margin_for(const DeviceInfo& device, u64 available_bytes) {
  const bool may_freeze = device.kind == MemoryKind::integrated && device.vendor == "NVIDIA";
  const u64 wanted = may_freeze ? std::max(2 * kGiB, available_bytes / 4) : std::max(kGiB, available_bytes / 5);
  return std::min(available_bytes / 2, wanted);
}

u64 sample_bytes_of(const DeviceInfo& device) {
  const bool is_host = device.kind == MemoryKind::host || device.kind == MemoryKind::software;
  return is_host ? std::max(2 * kGiB, 2 * kCacheMultiple * device.cache_bytes) : kMaxSize;
}

Budget plan_budget(const Job& job, u64 free_bytes, u64 most_bytes) {
  const u64 headroom = headroom_for(job.device, free_bytes);
  const u64 users = job.device.has_own_memory() ? 1 : job.host_memory_users;
  const u64 limit = round_down(subtract_or_zero(free_bytes, headroom) / users, kDriverPageBytes);

  // Unless it is asked for, a sliver stays free.
  const u64 sliver = std::max(kDriverPageBytes, free_bytes / 1000);
  u64 wanted = std::min(limit, round_down(subtract_or_zero(free_bytes, sliver), kDriverPageBytes));
  if (const auto& size = job.options.size) {
    const auto share = static_cast<u64>(size->share * static_cast<double>(free_bytes));
    wanted = size->bytes != 0 ? size->bytes : std::max<u64>(share, 1);
  } else if (job.options.range) {
    wanted = std::max(wanted, job.options.range->end);
  } else if (!job.options.min_coverage_given) {
    wanted = std::min(wanted, most_bytes);
  }

  const u64 arena = std::min(limit, round_up(wanted, kGranuleBytes));
  const u64 distance = kCacheMultiple * job.device.cache_bytes;
  const u64 asked = std::max(job.options.size.value_or(Size{}).bytes, job.options.range.value_or(Range{}).end);
  return {headroom, arena, std::min(limit, std::max(arena, round_up(2 * distance, kDriverPageBytes))), asked,
          round_down(sliver, kDriverPageBytes)};
}

LaunchSizes plan_launch_sizes(const DeviceInfo& device, u64 held_bytes) {
  // Cards read themselves 20 to 60 times a second, so a fixed share of one takes about the same time on all.
  // A weak GPU on a large shared memory is the exception, hence the bound by compute units.
  constexpr u64 kLeastBytes = 8 * kMiB;
  const u64 share = device.memory_bytes / 32;
  const u64 by_units = u64{device.compute_units} * 16 * kMiB;
  const auto launch_of = [&](u64 bytes, u64 most) {
    return std::min({std::max(bytes, kLeastBytes), most, device.launch_limit_bytes, held_bytes / 4});
  };
  // Rounded up, a streaming launch lasts over 0.5 ms, which is 100 times the gap between two.
  const u64 streaming = launch_of(std::min(std::bit_ceil(share), 2 * by_units), kernels::kMaxStreamingBytes);
  const u64 scattered = launch_of(std::min(share, by_units), kernels::kMaxScatteredBytes);
  const u64 bin = std::min({std::max((device.memory_bytes - 1) / 128, kLeastBytes), 512 * kMiB, scattered});
  return {.launch_bytes = std::bit_floor(streaming),
          .scattered_bytes = std::bit_floor(scattered),
          .bin_bytes = std::bit_floor(bin),
          .cache_distance = round_up(std::min(kCacheMultiple * device.cache_bytes, held_bytes / 2), kGranuleBytes)};
}

}  // namespace vramwalk
