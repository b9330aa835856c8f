// A march over address-dependent data: finds stuck bits, failed transitions, coupling and wrong addressing.
#include "probes/catalogue.h"
#include "probes/march_notation.h"
#include "probes/rig/bench.h"

namespace vramwalk {
namespace {

constexpr std::string_view kMarchCMinus = "any(w0); up(r0,w1); up(r1,w0); down(r0,w1); down(r1,w0); any(r0)";

Step step_for(const MarchPass& pass, Range range, const Pattern& pattern) {
  const bool inverted = pass.read.value_or(pass.write.value_or(false));
  Step step{.range = range, .pattern = inverted ? flipped(pattern) : pattern, .descending = pass.descending};
  if (pass.write) step.action = pass.read ? Action::rewrite : Action::fill;
  if (pass.write && pass.write != inverted) step.flip = kAllBits;
  return step;
}

}  // namespace

Probe make_march(const Settings& settings) {
  const std::vector<MarchPass> passes = settings.get("elements", kMarchCMinus, parse_march);
  double traffic = 0;
  for (const MarchPass& pass : passes) traffic += pass.read && pass.write ? 2 : 1;
  return {traffic, [passes](Bench& bench) {
            const Pattern pattern = random_pattern(bench.random());
            for (const MarchPass& pass : passes) {
              bench.reporter().begin_step(pass.name());
              bench.sweep(step_for(pass, bench.range(), pattern));
            }
          }};
}

}  // namespace vramwalk
