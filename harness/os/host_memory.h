#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/range.h"
#include "model/device_info.h"
#include "model/host_limit.h"

namespace vramwalk::os {

// The deleter of pages that were mapped from the system.
struct Unmapper {
  u64 bytes = 0;
  void operator()(std::byte* pages) const;
};
using HostPages = std::unique_ptr<std::byte, Unmapper>;

// Huge pages where the kernel grants them, kept out of swap where the limits allow. Null where refused.
// A page may take memory only once it is written.
HostPages map_host_pages(u64 bytes);

// A nameless file in /dev/shm or the page file, as processes share memory through. Null where refused.
HostPages map_shared_pages(u64 bytes);

// The memory itself and the commit limit; then the cgroup and /dev/shm, or the page file.
std::vector<HostLimit> host_limits();

// Whether the system would promise so much more memory. On Windows, asking makes an automatic page file grow.
bool can_commit(u64 bytes);

// This and the next leave out the memory of GPUs that Linux counts as its own.
u64 host_total_bytes();

// What can be taken without swapping, within the limits of this process's cgroups.
u64 host_available_bytes();

// Every cache for data that the processors have, each once. Within a level, the first processor's comes first.
std::vector<ClaimedCache> host_caches();

// The last-level caches of all processors together. A last level that holds only victims adds to the one before it.
inline std::optional<u64> host_cache_bytes() {
  const u64 total = sum_of(host_caches(), [](const ClaimedCache& cache) { return cache.level >= 2 ? cache.bytes : 0; });
  return total == 0 ? std::nullopt : std::optional(total);
}

u32 usable_processors();
std::string processor_name();

}  // namespace vramwalk::os
