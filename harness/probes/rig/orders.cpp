#include "probes/rig/orders.h"

#include <bit>

namespace vramwalk {

kernels::Order order_over(u64 bytes, u32 width, u64 stride_bytes, u32 key) {
  const auto elements = static_cast<u32>(bytes / width);
  kernels::Order order{};
  order.width = width;
  order.key = key;
  order.stride = static_cast<u32>(std::min<u64>(stride_bytes / width, elements));
  if (order.stride == 0) {
    order.turns = std::bit_ceil(elements);
    order.bits = static_cast<u32>(std::countr_zero(order.turns));
  } else {
    order.rows = (elements + order.stride - 1) / order.stride;
    order.turns = order.rows * order.stride;
  }
  return order;
}

Outcome take_turns(Bench& bench, const Step& whole) {
  const auto most = static_cast<u32>(bench.strides().launch_bytes / kernels::kVectorBytes);
  std::vector<Step> parts;
  for (u32 first = 0; first < whole.order.turns; first += most) {
    Step& part = parts.emplace_back(whole);
    part.order.first_turn = first;
    part.order.turns = std::min(most, whole.order.turns - first);
    // Whatever a later part finds in the cache, an earlier one has just fetched from DRAM.
    part.from_dram = whole.from_dram && first == 0;
  }
  Outcome total;
  bench.launcher().run(parts, [&](const Step&, const Outcome& outcome) {
    total.checksum += outcome.checksum;
    total.seconds += outcome.seconds;
  });
  return total;
}

}  // namespace vramwalk
