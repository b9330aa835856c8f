// What every shader is given, and how it proves its work. A 64-bit number is a uvec2, low word first.
#define u32 uint
#define Vector uvec4
#define splat uvec4
#define vector_of uvec4
#define to_float float
#define bits_of floatBitsToUint
#define VRAMWALK_INLINE
#define VRAMWALK_KEEP_LOOP
#define VRAMWALK_NUMBER const uint

#include "kernels/constants.h"

struct Pattern {
  uint key[kVectorWords];
  uint invert, plain, step, rotation, alternate;
};

struct Order {
  uint width, stride, rows, bits, key, first_access, accesses;
};

layout(push_constant, std430) uniform Arguments {
  uint offset_low, offset_high;
  Pattern pattern;
  Order order;
  uint flip, vectors, bucket_shift, descending, blocks, padding;
  uint totals_word, buckets_word;  // in `counters`, since a binding could not start there
} arguments;

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint kAction = kFill;
const uint kLanes = gl_WorkGroupSize.x;
#define lane gl_LocalInvocationIndex

layout(binding = 0, std430) buffer Data { uvec4 data[]; };
layout(binding = 2, std430) buffer Counters { uint counters[]; };

uint high_product(uint a, uint b) {
  uint high, low;
  umulExtended(a, b, high, low);
  return high;
}

// Without `precise`, the driver would see that the terms cancel. glslang does not pass it on for a call of `fma`.
float multiply_add(float a, float b, float c) {
  precise float result = (a * b) + c;
  return result;
}

#include "kernels/memory/formulas.h"

uint first_vector() { return (arguments.offset_low >> 4) | (arguments.offset_high << 28); }
uvec4 first_phase() { return phase_of_vector(arguments.pattern, first_vector(), arguments.offset_high >> 4); }

uvec2 checksum = uvec2(0);
uint visited = 0;
uint wrong = 0;

void add_to_checksum(uint low, uint high) {
  uint carry;
  checksum.x = uaddCarry(checksum.x, low, carry);
  checksum.y += high + carry;
}

void add_product(uint word, uint weight) {
  uint high, low;
  umulExtended(word, weight, high, low);
  add_to_checksum(low, high);
}

shared uint block_totals[4];

// Whoever wraps the low word carries into the high one, so the sum is right in any order.
#define ADD_WIDE(words, at, value) \
  atomicAdd(words[(at) + 1], (value).y + (atomicAdd(words[at], (value).x) > ~(value).x ? 1 : 0))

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
