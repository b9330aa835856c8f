// Two threads invert each word between them, first by adding and then by exclusive or.
#include "probes/catalogue.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

void invert_atomically(MemoryContext& context, Action action, const Pattern& pattern) {
  for (const Range& piece : context.scattered_pieces(context.range())) {
    // A carry would spread a known bad bit to its neighbours.
    if (context.emitter().has_errors_near(piece)) {
      context.launcher().run({Action::fill, piece, flipped(pattern)});
      continue;
    }
    Step step{action, piece, pattern};
    step.order.width = kernels::kWordBytes;
    step.order.accesses = 2 * step.vectors() * kernels::kVectorWords;
    run_scattered(context, step);
  }
  // A lost update leaves a word wrong in a cell that may be sound.
  sweep(context, {Action::check, context.range(), flipped(pattern)}, Signature::unknown);
}

void test_atomics(MemoryContext& context) {
  ensure_checked(context);
  context.emitter().begin_step("add");
  const Pattern pattern = fill_with_new_data(context, context.range());
  invert_atomically(context, Action::atomic_add, pattern);
  context.emitter().begin_step("xor");
  invert_atomically(context, Action::atomic_xor, flipped(pattern));
}

}  // namespace

Probe make_atomics(const Settings& /*settings*/) { return {7, test_atomics}; }

}  // namespace vramwalk
