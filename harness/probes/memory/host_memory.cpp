// The host's limits, and checked buffers of growing size through its shared and pinned memory to the device.
#include "os/host_memory.h"
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

// Through every byte of the host's buffer, a block at a time. Returns the best rate.
double pass_through(MemoryContext& context, std::byte* host, u64 bytes) {
  double best = 0;
  for (u64 done = 0; done < bytes;) {
    const Range block = choose_block(context, bytes - done);
    best = std::max(best, upload(context, block, host + done));
    download(context, block, host + done);
    done += block.size();
  }
  return best;
}

// `missing_commit` is zero where a larger page file would not help.
void report_limit(MemoryContext& context, const std::string& message, u64 missing_commit) {
  Finding finding{.kind = FindingKind::host_limit, .message = message};
  if (missing_commit > 0 && context.info().platform == Platform::windows)
    finding.action = page_file_advice(missing_commit);
  context.emitter().report(finding);
}

// Never more than half of any room that is left, so that the host is not exhausted.
u64 affordable_bytes(MemoryContext& context, const std::vector<HostLimit>& limits, u64 wanted) {
  u64 bytes = wanted;
  for (const HostLimit& limit : limits) {
    if (!limit.room_bytes || *limit.room_bytes / 2 >= wanted) continue;
    report_limit(context,
                 fmt::format("{} has only {} left, too little for buffers of {}", limit.name,
                             format_bytes(*limit.room_bytes), format_bytes(wanted)),
                 limit.name == kCommitLimit ? (2 * wanted) - *limit.room_bytes : 0);
    bytes = std::min(bytes, *limit.room_bytes / 2);
  }
  return round_down(bytes, kGranuleBytes);
}

template <class Allocate>
void pass_growing_buffers(MemoryContext& context, const std::string& kind, u64 largest, Allocate allocate) {
  Measurement rate{"upload-" + kind};
  for (u64 bytes = 0; bytes < largest;) {
    bytes = std::min(largest, std::max(kMiB, 4 * bytes));
    context.emitter().begin_step(fmt::format("{} of {} memory", format_bytes(bytes), kind));
    const auto memory = allocate(bytes);
    if (!memory) {
      report_limit(context, fmt::format("{} of {} memory was refused", format_bytes(bytes), kind),
                   kind == "shared" ? 2 * largest : 0);
      break;
    }
    rate.value = std::max(rate.value, pass_through(context, memory.get(), bytes));
  }
  if (rate.value > 0) context.emitter().emit(Measured{{rate}});
}

void test_host_memory(MemoryContext& context, u64 wanted) {
  // An automatic page file grows only when it is asked to.
  os::can_commit(2 * wanted);
  const std::vector<HostLimit> limits = os::host_limits();
  context.emitter().emit(HostLimitsRead{limits});
  ensure_checked(context);
  const u64 largest = affordable_bytes(context, limits, wanted);
  pass_growing_buffers(context, "shared", largest, os::map_shared_pages);
  pass_growing_buffers(context, "pinned", largest, [&](u64 bytes) { return context.device().allocate_pinned(bytes); });
}

}  // namespace

Probe make_host_memory(const Settings& settings) {
  const u64 bytes = round_up(settings.get("size", "256MiB", parse_bytes), kGranuleBytes);
  settings.require(bytes > 0, "size", "it must be above 0");
  return {5, [bytes](MemoryContext& context) { test_host_memory(context, bytes); }};
}

}  // namespace vramwalk
