// Writes and reads with narrow, strided or shuffled accesses.
#include <bit>

#include "probes/catalogue.h"
#include "probes/memory/rig/accesses.h"

namespace vramwalk {

Probe make_access(const Settings& settings) {
  Access access;
  access.width = static_cast<u32>(settings.number("width", kernels::kWordBytes, 1, kernels::kVectorBytes));
  settings.require(std::has_single_bit(access.width), "width", "it must be 1, 2, 4, 8 or 16");
  if (settings.choice("order", {"strided", "random"}) == "random") {
    settings.require(!settings.has("stride"), "stride", "a random order has none");
  } else {
    access.stride_bytes = settings.get("stride", std::to_string(access.width) + "B", parse_bytes);
    settings.require(access.stride_bytes > 0 && access.stride_bytes % access.width == 0, "stride",
                     "it must be a multiple of the width");
  }
  Probe probe{3, [access](MemoryContext& context) {
                const std::vector<Range> pieces = context.scattered_pieces(context.range());
                if (pieces.empty()) return;
                prove_access_kernels(context, access, pieces.front());
                AccessTest test(context, access, context.range(), pieces);
                test.write(random_pattern(context.random()));
                test.read();
              }};
  if (access.width < kernels::kWordBytes) probe.checks = {checks::kAccess};
  return probe;
}

}  // namespace vramwalk
