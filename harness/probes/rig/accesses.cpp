#include "probes/rig/accesses.h"

#include "probes/rig/orders.h"

namespace vramwalk {
namespace {

Step access_step(const Access& access, Action action, Range range, const Pattern& pattern, u32 key) {
  return {.action = action,
          .range = range,
          .pattern = pattern,
          .order = order_over(range.size(), access.width, access.stride_bytes, key)};
}

// Within the cache, so that a mismatch is the kernels' and not the memory's.
void prove_access_kernels(Bench& bench, const Access& access, Range first) {
  const Range window = first.clipped_to({first.begin, first.begin + (12 * kKiB)});
  const Pattern pattern = random_pattern(bench.random());
  const u64 expected = checksum_of(pattern, window);
  for (const Action action : {Action::scatter, Action::gather}) {
    Step step = access_step(access, action, window, pattern, pattern.key[0]);
    step.from_dram = false;
    if (take_turns(bench, step).checksum != expected && !bench.reporter().has_errors_near(window)) {
      throw std::runtime_error("the kernels for narrow and scattered access do not compute what the host does");
    }
  }
}

}  // namespace

double test_access(Bench& bench, const Access& access, Range range) {
  const std::vector<Range> pieces = bench.arena().pieces(range, bench.strides().launch_bytes);
  if (pieces.empty()) return 0;
  prove_access_kernels(bench, access, pieces.front());
  const Pattern pattern = random_pattern(bench.random());
  const auto walk = [&](Action action, Range piece) {
    return take_turns(bench, access_step(access, action, piece, pattern, static_cast<u32>(bench.random().next())));
  };

  std::vector<u64> checksums;
  for (const Range& piece : pieces) checksums.push_back(walk(Action::scatter, piece).checksum);
  bench.sweep({Action::check, range, pattern});
  double seconds = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Outcome read = walk(Action::gather, pieces[i]);
    seconds += read.seconds;
    if (read.checksum != checksums[i]) bench.locate_errors(pieces[i], pattern);
  }
  return gbps_of(total_bytes(pieces), seconds);
}

}  // namespace vramwalk
