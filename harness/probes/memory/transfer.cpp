// Checked and timed copies between the host and the device, from pageable and from pinned memory.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/speeds.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

constexpr int kTransferRepeats = 3;

void test_transfers(MemoryContext& context, u64 bytes) {
  ensure_checked(context);
  const Range block = choose_block(context, bytes);

  Measured measured;
  const auto both_ways = [&](const std::string& kind, std::byte* host) {
    for (const auto& [way, transfer] : {std::pair{"upload-", &upload}, {"download-", &download}}) {
      context.emitter().begin_step(way + kind);
      std::vector<std::vector<double>> passes;
      for (int repeat = 0; repeat < kTransferRepeats; ++repeat)
        passes.push_back({static_cast<double>(block.size()) / (transfer(context, block, host) * 1e9)});
      measured.measurements.push_back(best_rate(way + kind, block.size(), passes));
    }
  };
  both_ways("pageable", std::vector<std::byte>(block.size()).data());
  if (const PinnedMemory pinned = context.device().allocate_pinned(block.size())) {
    both_ways("pinned", pinned.get());
  } else {
    context.emitter().report_problem("the driver refused " + format_bytes(block.size()) +
                                     " of pinned memory, so pinned transfers were not tested");
  }
  context.emitter().emit(measured);
}

}  // namespace

Probe make_transfer(const Settings& settings) {
  const u64 bytes = settings.get("size", "64MiB", parse_bytes);
  settings.require(bytes > 0 && bytes <= kGiB, "size", "it must be above 0, and at most 1GiB");
  return {1, [bytes](MemoryContext& context) { test_transfers(context, bytes); }};
}

}  // namespace vramwalk
