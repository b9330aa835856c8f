// The orders in which elements are visited. The host uses the same functions to know what to expect.
#pragma once

#include "kernels/platform.h"

namespace vramwalk::kernels {

// Over all turns, every element comes exactly once. A turn that lands beyond the last element does nothing.
VRAMWALK_INLINE u32 element_of(const Order& order, u32 turn) {
  if (order.stride == 1) return turn;
  if (order.stride != 0) return ((turn % order.rows) * order.stride) + (turn / order.rows);
  // Each step is one to one on numbers of `bits` bits.
  const u32 mask = (1U << order.bits) - 1;
  const u32 shift = (order.bits / 2) + 1;
  u32 element = ((turn + order.key) * 0x9e3779b1U) & mask;
  element = (((element ^ (element >> shift)) + (order.key >> 7U)) * 0x85ebca6bU) & mask;
  element = ((element ^ (element >> shift)) * 0xc2b2ae35U) & mask;
  return element ^ (element >> shift);
}

// The vector that a pointer chase reads next. It is in range whatever was read.
VRAMWALK_INLINE u32 next_hop(u32 word, u32 hop, u32 vectors) {
  return static_cast<u32>((u64{word + (hop * 0x9e3779b1U)} * vectors) >> kWordBits);
}

}  // namespace vramwalk::kernels
