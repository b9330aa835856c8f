// The rate of each kernel, beside the driver's own memset and copy over the same memory.
#include <functional>

#include "probes/catalogue.h"
#include "probes/rig/halves.h"

namespace vramwalk {
namespace {

constexpr int kRepeats = 3;

struct Transfer {
  Command command;
  Range touched;
  u64 moved_bytes = 0;
};

double driver_gbps(Bench& bench, std::span<const Transfer> transfers) {
  double seconds = 0;
  u64 total = 0;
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
    seconds += bench.launcher().run_driver_commands(commands, touched, moved);
    total += moved;
  }
  return gbps_of(total, seconds);
}

std::vector<Transfer> memsets(const Bench& bench) {
  // Four different bytes: drivers have short cuts for zeros and for one repeated byte.
  constexpr u32 kWord = 0x9e3779b1;
  std::vector<Transfer> transfers;
  for (const Range& piece : bench.pieces()) {
    transfers.push_back({DriverSet{bench.arena().place_of(piece.begin), kWord, piece.size()}, piece, piece.size()});
  }
  return transfers;
}

std::vector<Transfer> copies(const Bench& bench) {
  std::vector<Transfer> transfers;
  for (const Move& move : moves_between_halves(bench)) {
    transfers.push_back({move.by_driver(bench.arena()), move.from.joined_with(move.to), 2 * move.to.size()});
  }
  return transfers;
}

void measure_rates(Bench& bench) {
  RatesMeasured measured;
  const auto best_of = [&](const char* name, const std::function<double()>& gbps) {
    bench.reporter().begin_step(name);
    Rate& rate = measured.rates.emplace_back(Rate{name});
    for (int repeat = 0; repeat < kRepeats; ++repeat) rate.gbps = std::max(rate.gbps, gbps());
  };
  Pattern pattern = random_pattern(bench.random());
  const auto kernel = [&](Action action) {
    return [&bench, &pattern, action] {
      const Step pass{action, bench.range(), pattern, action == Action::rewrite ? kAllBits : 0};
      pattern = flipped(pattern, pass.flip);
      return gbps_of(pass.moved_bytes(), bench.sweep(pass));
    };
  };
  best_of("fill", kernel(Action::fill));
  best_of("check", kernel(Action::check));
  best_of("check-and-rewrite", kernel(Action::rewrite));
  best_of("checksum", kernel(Action::checksum));
  best_of("driver-copy", [&] { return driver_gbps(bench, copies(bench)); });
  best_of("driver-memset", [&] { return driver_gbps(bench, memsets(bench)); });
  bench.reporter().emit(measured);
}

}  // namespace

Probe make_rates(const Settings& /*settings*/) { return {7 * kRepeats, measure_rates}; }

}  // namespace vramwalk
