// Marches over chosen data: they find stuck bits, failed transitions, coupling and wrong addressing.
#include "probes/memory/march.h"

#include <set>

#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

Step step_for(const MarchPass& pass, Range range, const Pattern& pattern) {
  const bool inverted = pass.read.value_or(pass.write.value_or(false));
  Step step{.range = range, .pattern = inverted ? flipped(pattern) : pattern, .descending = pass.descending};
  if (pass.write) step.action = pass.read ? Action::rewrite : Action::fill;
  if (pass.write && pass.write != inverted) step.flip = kAllBits;
  return step;
}

// As March C-: each bit rises and falls in both directions, and is read after each.
bool finds_coupling(const std::vector<MarchPass>& passes) {
  std::set<std::pair<bool, bool>> transitions;
  for (size_t i = 0; i + 1 < passes.size(); ++i) {
    const MarchPass& pass = passes[i];
    if (pass.read && pass.write && pass.read != pass.write && passes[i + 1].read)
      transitions.emplace(pass.descending, *pass.write);
  }
  return transitions.size() == 4;
}

Probe march_with_default(const Settings& settings, std::string_view elements) {
  const std::vector<MarchPass> passes = settings.get("elements", elements, parse_march);
  const auto backgrounds = read_backgrounds(settings);
  size_t traffic = 0;
  for (const MarchPass& pass : passes) traffic += backgrounds.size() * (pass.read && pass.write ? 2 : 1);
  Probe probe{static_cast<double>(traffic), [passes, backgrounds](MemoryContext& context) {
                for (const std::optional<Pattern>& background : backgrounds) {
                  const Pattern pattern = background.value_or(random_pattern(context.random()));
                  for (const MarchPass& pass : passes) {
                    context.emitter().begin_step(pass.name());
                    sweep(context, step_for(pass, context.range(), pattern));
                  }
                }
              }};
  if (finds_coupling(passes)) probe.checks = {checks::kCoupling};
  return probe;
}

}  // namespace

Probe make_march(const Settings& settings) {
  return march_with_default(settings, "any(w0); up(r0,w1); up(r1,w0); down(r0,w1); down(r1,w0); any(r0)");
}

Probe make_pattern(const Settings& settings) { return march_with_default(settings, "any(w0); up(r0,w1); down(r1)"); }

}  // namespace vramwalk
