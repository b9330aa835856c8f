// Block copies between the halves of the range, by a kernel or by the driver's copy engine.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

// Returns the checksum of the source as it was read, or as it stood just before.
u64 copy_block(MemoryContext& context, const Move& move, bool by_engine) {
  if (!by_engine)
    return context.launcher().run({.action = Action::copy, .range = move.to, .source = move.from.begin}).checksum;
  const u64 checksum = context.launcher().run({Action::checksum, move.from}).checksum;
  const Command command = move.by_driver(context.arena());
  context.launcher().run_driver_commands({&command, 1}, move.from.joined_with(move.to), 2 * move.to.size());
  return checksum;
}

void copy_one_way(MemoryContext& context, std::vector<Move> moves, bool by_engine) {
  // An error that is copied would be blamed on its new place as well.
  std::erase_if(moves, [&](const Move& move) { return context.emitter().has_errors_near(move.from); });
  const Pattern pattern = random_pattern(context.random());
  std::vector<u64> checksums;
  context.emitter().begin_step("fill");
  for (const Move& move : moves)
    checksums.push_back(context.launcher().run({Action::fill_and_sum, move.from, pattern}).checksum);

  context.emitter().begin_step("copy");
  std::vector<Step> checks;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (copy_block(context, moves[i], by_engine) != checksums[i]) {
      locate_errors(context, moves[i].from, pattern);
    } else {
      checks.push_back({Action::check, moves[i].to, moved(pattern, moves[i].from.begin, moves[i].to.begin)});
    }
  }

  // A word that arrived wrong may have gone wrong on the way, so nothing is claimed of its cell.
  context.emitter().begin_step("check");
  context.launcher().run(checks, [&](const Step& step, const Outcome& outcome) {
    diagnose_and_repair(context, step, outcome, Signature::unknown);
  });
}

}  // namespace

Probe make_copy(const Settings& settings) {
  const bool by_engine = settings.choice("by", {"kernel", "engine"}) == "engine";
  return {5, [by_engine](MemoryContext& context) {
            ensure_checked(context);
            std::vector<Move> moves = moves_between_halves(context, context.range());
            copy_one_way(context, moves, by_engine);
            for (Move& move : moves) std::swap(move.from, move.to);
            copy_one_way(context, moves, by_engine);
          }};
}

}  // namespace vramwalk
