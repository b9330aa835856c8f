// Writes and reads with narrow, strided or shuffled accesses. The streaming check between the two places errors.
#include <bit>

#include "probes/catalogue.h"
#include "probes/rig/orders.h"

namespace vramwalk {
namespace {

struct Access {
  u32 width = 0;
  u64 stride_bytes = 0;  // zero for a random permutation

  [[nodiscard]] Step step(Action action, Range range, const Pattern& pattern, u32 key) const {
    return {.action = action,
            .range = range,
            .pattern = pattern,
            .order = order_over(range.size(), width, stride_bytes, key)};
  }
};

// Within the cache, so that a mismatch is the kernels' and not the memory's.
void prove_access_kernels(Bench& bench, const Access& access) {
  const Range first = bench.pieces().front();
  const Range window = first.clipped_to({first.begin, first.begin + (12 * kKiB)});
  const Pattern pattern = random_pattern(bench.random());
  const u64 expected = checksum_of(pattern, window);
  for (const Action action : {Action::scatter, Action::gather}) {
    Step step = access.step(action, window, pattern, pattern.key[0]);
    step.from_dram = false;
    if (take_turns(bench, step) != expected && !bench.reporter().has_errors_near(window)) {
      throw std::runtime_error("the kernels for narrow and scattered access do not compute what the host does");
    }
  }
}

void test_access(Bench& bench, const Access& access) {
  prove_access_kernels(bench, access);
  const Pattern pattern = random_pattern(bench.random());
  const auto walk = [&](Action action, Range piece) {
    return take_turns(bench, access.step(action, piece, pattern, static_cast<u32>(bench.random().next())));
  };
  const std::vector<Range> pieces = bench.pieces();

  bench.reporter().begin_step("write");
  std::vector<u64> checksums;
  for (const Range& piece : pieces) checksums.push_back(walk(Action::scatter, piece));
  bench.reporter().begin_step("check");
  bench.sweep({Action::check, bench.range(), pattern});
  bench.reporter().begin_step("read");
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (walk(Action::gather, pieces[i]) != checksums[i]) bench.locate_errors(pieces[i], pattern);
  }
}

}  // namespace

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
  return {3, [access](Bench& bench) { test_access(bench, access); }};
}

}  // namespace vramwalk
