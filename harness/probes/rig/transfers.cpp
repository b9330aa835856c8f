#include "probes/rig/transfers.h"

#include <cstring>

#include "probes/rig/tally.h"

namespace vramwalk {
namespace {

double time_transfer(Bench& bench, const Command& command, Range block) {
  return gbps_of(block.size(), bench.launcher().run_driver_commands({&command, 1}, block, block.size()).front());
}

}  // namespace

Range choose_block(Bench& bench, u64 bytes) {
  const Range piece = std::ranges::max(
      bench.pieces(), {}, [&](Range each) { return std::pair(!bench.reporter().has_errors_near(each), each.size()); });
  return piece.clipped_to({piece.begin, piece.begin + round_up(bytes, kGranuleBytes)});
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

}  // namespace vramwalk
