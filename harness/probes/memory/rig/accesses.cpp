#include "probes/memory/rig/accesses.h"

#include <bit>

#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

Step access_step(const Access& access, Action action, Range range, const Pattern& pattern, u32 key) {
  return {.action = action,
          .range = range,
          .pattern = pattern,
          .order = order_over(range.size(), access.width, access.stride_bytes, key)};
}

}  // namespace

// Within the cache, so that a mismatch is the kernels' and not the memory's.
void prove_access_kernels(MemoryContext& context, const Access& access, Range first) {
  const Range window = first.clipped_to({first.begin, first.begin + (12 * kKiB)});
  const Pattern pattern = random_pattern(context.random());
  const u64 expected = checksum_of(pattern, window);
  for (const Action action : {Action::scatter, Action::gather}) {
    Step step = access_step(access, action, window, pattern, pattern.key[0]);
    step.from_dram = false;
    if (run_scattered(context, step).checksum == expected || context.emitter().has_errors_near(window)) continue;
    if (action == Action::scatter || !context.blame().examine_checksum(context, window, pattern))
      throw Unproved("the kernels for narrow and scattered access do not compute what the host does");
  }
}

AccessTest::AccessTest(MemoryContext& context, const Access& access, Range range, std::vector<Range> pieces)
    : context_(context), access_(access), range_(range), pieces_(std::move(pieces)) {}

Outcome AccessTest::run(Action action, Range piece, bool from_dram) {
  Step step = access_step(access_, action, piece, pattern_, static_cast<u32>(context_.random().next()));
  step.from_dram = from_dram;
  return run_scattered(context_, step);
}

void AccessTest::write(const Pattern& pattern) {
  pattern_ = pattern;
  checksums_ = transformed(pieces_, [&](Range piece) { return run(Action::scatter, piece, true).checksum; });
  sweep(context_, {Action::check, range_, pattern});
}

double AccessTest::read(bool from_dram) {
  double seconds = 0;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const Outcome outcome = run(Action::gather, pieces_[i], from_dram);
    seconds += outcome.seconds;
    if (outcome.checksum == checksums_[i]) continue;
    has_misread_ = true;
    locate_errors(context_, pieces_[i], pattern_);
  }
  return seconds;
}

kernels::Order order_over(u64 bytes, u32 width, u64 stride_bytes, u32 key) {
  const auto elements = static_cast<u32>(bytes / width);
  kernels::Order order{};
  order.width = width;
  order.key = key;
  order.stride = static_cast<u32>(std::min<u64>(stride_bytes / width, elements));
  if (order.stride == 0) {
    order.accesses = std::bit_ceil(elements);
    order.bits = static_cast<u32>(std::countr_zero(order.accesses));
  } else {
    order.rows = (elements + order.stride - 1) / order.stride;
    order.accesses = order.rows * order.stride;
  }
  return order;
}

Outcome run_scattered(MemoryContext& context, const Step& whole) {
  const auto most = static_cast<u32>(context.launch_sizes().scattered_bytes / kernels::kVectorBytes);
  std::vector<Step> parts;
  for (u32 first = 0; first < whole.order.accesses; first += most) {
    Step& part = parts.emplace_back(whole);
    part.order.first_access = first;
    part.order.accesses = std::min(most, whole.order.accesses - first);
    // Whatever a later part finds in the cache, an earlier one has just fetched from DRAM.
    part.from_dram = whole.from_dram && first == 0;
  }
  Outcome total;
  context.launcher().run(parts, [&](const Step&, const Outcome& outcome) {
    total.checksum += outcome.checksum;
    total.seconds += outcome.seconds;
  });
  return total;
}

}  // namespace vramwalk
