#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "core/range.h"

namespace vramwalk::os {

struct Unmapper {
  u64 bytes = 0;
  void operator()(std::byte* pages) const;
};
using HostPages = std::unique_ptr<std::byte, Unmapper>;

// Huge pages where the kernel grants them, kept out of swap where the limits allow. Null where refused.
// A page takes memory only once it is written.
HostPages map_host_pages(u64 bytes);

u64 host_total_bytes();

// What can be taken without swapping, within the limits of this process's cgroups.
u64 host_available_bytes();

// The last-level caches of all processors together.
std::optional<u64> host_cache_bytes();

u32 usable_processors();
std::string processor_name();

}  // namespace vramwalk::os
