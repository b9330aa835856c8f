// The twin of arithmetic.h for the ordinary units, built once for each type. The host marks each `fma` as exact, or a
// driver could take the product out of the loop.
#version 450
#extension GL_GOOGLE_include_directive : require
#ifdef TYPE_fp16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

#include "kernels/chip/vulkan/wave.glsl"

#if defined(TYPE_integer)
#define Number uint
#define draw operand
#define words_of(number) uvec2(number, 0)
// An integer sum would have a closed form, so the sum is a factor there.
#define apply(a, b, sum) (((sum) * (b)) + (a))
#elif defined(TYPE_fp16)
#define Number f16vec2
#define draw(state, range) unpackFloat2x16(operand(state, range))
#define words_of(number) uvec2(packFloat2x16(number), 0)
#define apply fma
#elif defined(TYPE_fp32)
#define Number float
#define draw(state, range) uintBitsToFloat(operand(state, range))
#define words_of(number) uvec2(floatBitsToUint(number), 0)
#define apply fma
#elif defined(TYPE_fp64)
#define Number double
#define draw(state, range) packDouble2x32(wide_operand(state, range))
#define words_of unpackDouble2x32
#define apply fma
#endif

const uint kCount = kScalarOperands;
const uint kShape = (1 << 8) | (1 << 16) | (1 << 24);

Number a[kCount], b[kCount], sums[kCount * kCount];

void one_step() {
  [[unroll]] for (uint i = 0; i < kCount * kCount; ++i) sums[i] = apply(a[i % kCount], b[i / kCount], sums[i]);
}

void main() {
  const uint first_unit = this_unit;
  uint inputs = first_state(arguments.seed, lane % kLeastWaveLanes);
  uint starts = first_state(~arguments.seed, lane % kLeastWaveLanes);
  uint planted = planted_bits();
  for (uint round = 0; round < arguments.rounds; ++round) {
    [[unroll]] for (uint i = 0; i < kCount; ++i) {
      a[i] = draw(inputs, arguments.inputs);
      b[i] = draw(inputs, arguments.inputs);
    }
    const Number start = draw(starts, arguments.sums);
    [[unroll]] for (uint i = 0; i < kCount * kCount; ++i) sums[i] = start;

    TAKE_STEPS(one_step);

    uint chooser = next_word(starts);
    [[unroll]] for (uint i = 0; i < kCount * kCount; ++i) {
      fold(words_of(sums[i]) ^ uvec2(planted, 0), chooser);
      planted = 0;
    }
  }
  finish_waves(first_unit, kShape);
}
