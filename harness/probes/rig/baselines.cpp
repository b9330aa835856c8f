#include "probes/rig/baselines.h"

#include "probes/rig/halves.h"

namespace vramwalk {
namespace {

struct Transfer {
  Command command;
  Range touched;
  u64 moved_bytes = 0;
};

std::vector<double> run_transfers(Bench& bench, std::span<const Transfer> transfers) {
  std::vector<double> seconds;
  while (!transfers.empty()) {
    // Queued as deep as the kernels are, so that neither pays more for launching.
    const auto batch = transfers.first(std::min(transfers.size(), CounterBuffer::kSlots));
    transfers = transfers.subspan(batch.size());
    std::vector<Command> commands;
    Range touched = batch.front().touched;
    u64 moved = 0;
    for (const Transfer& transfer : batch) {
      commands.push_back(transfer.command);
      touched = touched.joined_with(transfer.touched);
      moved += transfer.moved_bytes;
    }
    std::ranges::copy(bench.launcher().run_driver_commands(commands, touched, moved), std::back_inserter(seconds));
  }
  return seconds;
}

}  // namespace

std::vector<double> driver_memset(Bench& bench, Range range) {
  // Four different bytes: drivers have short cuts for zeros and for one repeated byte.
  constexpr u32 kWord = 0x9e3779b1;
  std::vector<Transfer> transfers;
  for (const Range& piece : bench.arena().pieces(range, bench.strides().launch_bytes)) {
    transfers.push_back({DriverSet{bench.arena().place_of(piece.begin), kWord, piece.size()}, piece, piece.size()});
  }
  return run_transfers(bench, transfers);
}

std::vector<double> driver_copy(Bench& bench, Range range) {
  std::vector<Transfer> transfers;
  for (const Move& move : moves_between_halves(bench, range)) {
    transfers.push_back({move.by_driver(bench.arena()), move.from.joined_with(move.to), 2 * move.to.size()});
  }
  return run_transfers(bench, transfers);
}

}  // namespace vramwalk
