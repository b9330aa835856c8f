// What every shader of the memory is given, and how it proves its work.
#include "kernels/platform.glsl"

layout(push_constant, std430) uniform Arguments {
  uint offset_low, offset_high;
  Pattern pattern;
  Order order;
  uint flip, vectors, bucket_shift, descending, blocks, padding;
  uint totals_word, buckets_word;  // in `counters`, since a binding could not start there
} arguments;

layout(constant_id = 1) const uint kAction = kFill;

layout(binding = 0, std430) buffer Data { uvec4 data[]; };
layout(binding = 2, std430) buffer Counters { uint counters[]; };

uvec2 checksum = uvec2(0);
uint visited = 0;
uint wrong = 0;

void add_to_checksum(uint low, uint high) { checksum = wide_sum(checksum, uvec2(low, high)); }
void add_product(uint word, uint weight) { checksum = wide_sum(checksum, wide_product(word, weight)); }

shared uint block_totals[4];

// A barrier must follow.
void clear_totals() {
  if (lane < 4) block_totals[lane] = 0;
}

// Once `publish_totals` has been called.
bool block_saw_errors() { return block_totals[1] != 0; }

void publish_totals() {
  atomicAdd(block_totals[0], visited - wrong);
  if (wrong != 0) atomicAdd(block_totals[1], wrong);
  if (checksum != uvec2(0)) ADD_WIDE(block_totals, 2, checksum);
  barrier();
  if (lane != 0) return;

  atomicAdd(counters[arguments.totals_word], block_totals[0]);
  if (block_totals[1] != 0) atomicAdd(counters[arguments.totals_word + 1], block_totals[1]);
  const uvec2 sum = uvec2(block_totals[2], block_totals[3]);
  if (sum == uvec2(0)) return;
  const uvec2 negated = uvec2(-sum.x, ~sum.y + (sum.x == 0 ? 1 : 0));
  ADD_WIDE(counters, arguments.totals_word + 2, sum);
  ADD_WIDE(counters, arguments.totals_word + 4, negated);
}
