// What the files that are both C++ and GLSL expect, and what every shader needs. A 64-bit number is a uvec2, low word
// first. With NAMES_UNITS, a shader asks NVIDIA's driver on which multiprocessor it runs.
#extension GL_EXT_control_flow_attributes : require
#ifdef NAMES_UNITS
#extension GL_NV_shader_sm_builtins : require
#define this_unit gl_SMIDNV
#else
#define this_unit kNoUnit
#endif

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

layout(local_size_x_id = 0) in;
const uint kLanes = gl_WorkGroupSize.x;
#define lane gl_LocalInvocationIndex

struct Pattern {
  uint key[kVectorWords];
  uint invert, plain, step, rotation, alternate;
};

struct Order {
  uint width, stride, rows, bits, key, first_access, accesses;
};

uint high_product(uint a, uint b) {
  uint high, low;
  umulExtended(a, b, high, low);
  return high;
}

uvec2 wide_product(uint a, uint b) {
  uvec2 product;
  umulExtended(a, b, product.y, product.x);
  return product;
}

uvec2 wide_sum(uvec2 a, uvec2 b) {
  uint carry;
  const uint low = uaddCarry(a.x, b.x, carry);
  return uvec2(low, a.y + (b.y + carry));
}

// Whoever wraps the low word carries into the high one, so the sum is right in any order.
#define ADD_WIDE(words, at, value) \
  atomicAdd(words[(at) + 1], (value).y + (atomicAdd(words[at], (value).x) > ~(value).x ? 1 : 0))

// Without `precise`, the driver would see that the terms cancel. glslang does not pass it on for a call of `fma`.
float multiply_add(float a, float b, float c) {
  precise float result = (a * b) + c;
  return result;
}

#include "kernels/memory/formulas.h"

// Of the launch's data. Each family declares its `arguments`.
#define first_vector() ((arguments.offset_low >> 4) | (arguments.offset_high << 28))
#define first_phase() phase_of_vector(arguments.pattern, first_vector(), arguments.offset_high >> 4)
