// Checked and timed copies between the host and the device, from pageable and from pinned memory.
#include <cstring>

#include "probes/catalogue.h"
#include "probes/rig/bench.h"
#include "probes/rig/tally.h"

namespace vramwalk {
namespace {

constexpr int kTransferRepeats = 3;

double time_transfer(Bench& bench, const Command& command, Range block) {
  return gbps_of(block.size(), bench.launcher().run_driver_commands({&command, 1}, block, block.size()));
}

double upload(Bench& bench, Range block, std::byte* host) {
  const Step check{Action::check, block, random_pattern(bench.random())};
  for (u64 at = 0; at < block.size(); at += sizeof(Words)) {
    std::memcpy(host + at, vector_at(check.pattern, block.begin + at).data(), sizeof(Words));
  }
  const double gbps = time_transfer(bench, Upload{bench.arena().place_of(block.begin), host, block.size()}, block);
  // A word that arrived wrong may have gone wrong on the way, so nothing is claimed of its cell.
  bench.settle(check, bench.launcher().run(check), Signature::unknown);
  return gbps;
}

double download(Bench& bench, Range block, std::byte* host) {
  const Pattern pattern = random_pattern(bench.random());
  bench.launcher().run({Action::fill, block, pattern});
  bench.launcher().empty_cache_for(block);
  const double gbps = time_transfer(bench, Download{host, bench.arena().place_of(block.begin), block.size()}, block);
  Outcome outcome;
  compare_on_host(pattern, block.begin, {host, block.size()}, outcome);
  bench.settle({Action::check, block, pattern}, outcome);
  return gbps;
}

void test_transfers(Bench& bench, u64 bytes) {
  bench.ensure_checked();
  std::vector<Range> pieces = bench.pieces();
  const Range piece = std::ranges::max(
      pieces, {}, [&](Range each) { return std::pair(!bench.reporter().has_errors_near(each), each.size()); });
  const Range block = piece.clipped_to({piece.begin, piece.begin + round_up(bytes, kGranuleBytes)});

  RatesMeasured measured;
  const auto both_ways = [&](const std::string& kind, std::byte* host) {
    for (const auto& [way, transfer] : {std::pair{"upload-", &upload}, {"download-", &download}}) {
      Rate& rate = measured.rates.emplace_back(Rate{way + kind});
      bench.reporter().begin_step(rate.name);
      for (int repeat = 0; repeat < kTransferRepeats; ++repeat)
        rate.gbps = std::max(rate.gbps, transfer(bench, block, host));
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
