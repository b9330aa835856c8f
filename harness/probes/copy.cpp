// Block copies between the halves of the range, by a kernel or by the driver's copy engine.
#include "probes/catalogue.h"
#include "probes/rig/halves.h"

namespace vramwalk {
namespace {

// Returns the checksum of the source as it was read, or as it stood just before.
u64 copy_block(Bench& bench, const Move& move, bool by_engine) {
  if (!by_engine)
    return bench.launcher().run({.action = Action::copy, .range = move.to, .source = move.from.begin}).checksum;
  const u64 checksum = bench.launcher().run({Action::checksum, move.from}).checksum;
  const Command command = move.by_driver(bench.arena());
  bench.launcher().run_driver_commands({&command, 1}, move.from.joined_with(move.to), 2 * move.to.size());
  return checksum;
}

void copy_one_way(Bench& bench, std::vector<Move> moves, bool by_engine) {
  // An error that is copied would be blamed on its new place as well.
  std::erase_if(moves, [&](const Move& move) { return bench.reporter().has_errors_near(move.from); });
  const Pattern pattern = random_pattern(bench.random());
  std::vector<u64> checksums;
  bench.reporter().begin_step("fill");
  for (const Move& move : moves) checksums.push_back(bench.launcher().run({Action::fill, move.from, pattern}).checksum);

  bench.reporter().begin_step("copy");
  std::vector<Step> checks;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (copy_block(bench, moves[i], by_engine) != checksums[i]) {
      bench.locate_errors(moves[i].from, pattern);
    } else {
      checks.push_back({Action::check, moves[i].to, moved(pattern, moves[i].from.begin, moves[i].to.begin)});
    }
  }

  // A word that arrived wrong may have gone wrong on the way, so nothing is claimed of its cell.
  bench.reporter().begin_step("check");
  bench.launcher().run(
      checks, [&](const Step& step, const Outcome& outcome) { bench.settle(step, outcome, Signature::unknown); });
}

}  // namespace

Probe make_copy(const Settings& settings) {
  const bool by_engine = settings.choice("by", {"kernel", "engine"}) == "engine";
  return {5, [by_engine](Bench& bench) {
            bench.ensure_checked();
            std::vector<Move> moves = moves_between_halves(bench, bench.range());
            copy_one_way(bench, moves, by_engine);
            for (Move& move : moves) std::swap(move.from, move.to);
            copy_one_way(bench, moves, by_engine);
          }};
}

}  // namespace vramwalk
