// The host's limits, and checked buffers of growing size through its shared and pinned memory to the device.
#include <fmt/core.h>

#include "os/host_memory.h"
#include "probes/catalogue.h"
#include "probes/rig/transfers.h"

namespace vramwalk {
namespace {

// Through every byte of the host's buffer, a block at a time. Returns the best rate.
double pass_through(Bench& bench, std::byte* host, u64 bytes) {
  double best = 0;
  for (u64 done = 0; done < bytes;) {
    const Range block = choose_block(bench, bytes - done);
    best = std::max(best, upload(bench, block, host + done));
    download(bench, block, host + done);
    done += block.size();
  }
  return best;
}

// Never more than half of any room that is left, so that the host is not exhausted.
u64 affordable_bytes(Bench& bench, const std::vector<HostLimit>& limits, u64 wanted) {
  u64 bytes = wanted;
  for (const HostLimit& limit : limits) {
    if (!limit.room_bytes || *limit.room_bytes / 2 >= wanted) continue;
    bench.reporter().emit(HostLimitReached{fmt::format("{} has only {} left, too little for buffers of {}", limit.name,
                                                       format_bytes(*limit.room_bytes), format_bytes(wanted))});
    bytes = std::min(bytes, *limit.room_bytes / 2);
  }
  return round_down(bytes, kGranuleBytes);
}

template <class Allocate>
void pass_growing_buffers(Bench& bench, const std::string& kind, u64 largest, Allocate allocate) {
  Rate rate{"upload-" + kind};
  for (u64 bytes = 0; bytes < largest;) {
    bytes = std::min(largest, std::max(kMiB, 4 * bytes));
    bench.reporter().begin_step(fmt::format("{} of {} memory", format_bytes(bytes), kind));
    const auto memory = allocate(bytes);
    if (!memory) {
      bench.reporter().emit(HostLimitReached{fmt::format("{} of {} memory was refused", format_bytes(bytes), kind)});
      break;
    }
    rate.gbps = std::max(rate.gbps, pass_through(bench, memory.get(), bytes));
  }
  if (rate.gbps > 0) bench.reporter().emit(RatesMeasured{{rate}});
}

void test_host_memory(Bench& bench, u64 wanted) {
  const std::vector<HostLimit> limits = os::host_limits();
  bench.reporter().emit(HostLimitsRead{limits});
  bench.ensure_checked();
  const u64 largest = affordable_bytes(bench, limits, wanted);
  pass_growing_buffers(bench, "shared", largest, os::map_shared_pages);
  pass_growing_buffers(bench, "pinned", largest, [&](u64 bytes) { return bench.device().allocate_pinned(bytes); });
}

}  // namespace

Probe make_host_memory(const Settings& settings) {
  const u64 bytes = round_up(settings.get("size", "256MiB", parse_bytes), kGranuleBytes);
  settings.require(bytes > 0, "size", "it must be above 0");
  return {5, [bytes](Bench& bench) { test_host_memory(bench, bytes); }};
}

}  // namespace vramwalk
