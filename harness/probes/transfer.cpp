// Checked and timed copies between the host and the device, from pageable and from pinned memory.
#include "probes/catalogue.h"
#include "probes/rig/best_rate.h"
#include "probes/rig/transfers.h"

namespace vramwalk {
namespace {

constexpr int kTransferRepeats = 3;

void test_transfers(Bench& bench, u64 bytes) {
  bench.ensure_checked();
  const Range block = choose_block(bench, bytes);

  RatesMeasured measured;
  const auto both_ways = [&](const std::string& kind, std::byte* host) {
    for (const auto& [way, transfer] : {std::pair{"upload-", &upload}, {"download-", &download}}) {
      bench.reporter().begin_step(way + kind);
      std::vector<std::vector<double>> passes;
      for (int repeat = 0; repeat < kTransferRepeats; ++repeat)
        passes.push_back({static_cast<double>(block.size()) / (transfer(bench, block, host) * 1e9)});
      measured.rates.push_back(best_rate(way + kind, block.size(), passes));
    }
  };
  both_ways("pageable", std::vector<std::byte>(block.size()).data());
  if (const PinnedMemory pinned = bench.device().allocate_pinned(block.size())) {
    both_ways("pinned", pinned.get());
  } else {
    bench.report_problem("the driver refused " + format_bytes(block.size()) +
                         " of pinned memory, so pinned transfers were not tested");
  }
  bench.reporter().emit(measured);
}

}  // namespace

Probe make_transfer(const Settings& settings) {
  const u64 bytes = settings.get("size", "64MiB", parse_bytes);
  settings.require(bytes > 0 && bytes <= kernels::kMaxLaunchBytes, "size", "it must be above 0, and at most 1GiB");
  return {1, [bytes](Bench& bench) { test_transfers(bench, bytes); }};
}

}  // namespace vramwalk
