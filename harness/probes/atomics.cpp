// Two threads invert each word between them, first by adding and then by exclusive or.
#include "probes/catalogue.h"
#include "probes/rig/orders.h"

namespace vramwalk {
namespace {

void invert_atomically(Bench& bench, Action action, const Pattern& pattern) {
  for (const Range& piece : bench.pieces()) {
    // A carry would spread a known bad bit to its neighbours.
    if (bench.reporter().has_errors_near(piece)) {
      bench.launcher().run({Action::fill, piece, flipped(pattern)});
      continue;
    }
    Step step{action, piece, pattern};
    step.order.width = kernels::kWordBytes;
    step.order.turns = 2 * step.vectors() * kernels::kVectorWords;
    take_turns(bench, step);
  }
  // A lost update leaves a word wrong in a cell that may be sound.
  bench.sweep({Action::check, bench.range(), flipped(pattern)}, Signature::unknown);
}

void test_atomics(Bench& bench) {
  bench.ensure_checked();
  const Pattern pattern = random_pattern(bench.random());
  bench.reporter().begin_step("add");
  bench.sweep({Action::fill, bench.range(), pattern});
  invert_atomically(bench, Action::atomic_add, pattern);
  bench.reporter().begin_step("xor");
  invert_atomically(bench, Action::atomic_xor, flipped(pattern));
}

}  // namespace

Probe make_atomics(const Settings& /*settings*/) { return {7, test_atomics}; }

}  // namespace vramwalk
