// The twin of storage.h, without the registers: a shader cannot make the compiler keep a word in one.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "kernels/chip/vulkan/wave.glsl"

layout(constant_id = 1) const uint kTest = kMarchShared;

layout(binding = 1, std430) restrict buffer Data { uvec4 data[]; };

void count_word(uint wrong_bits) {
  sum.x += wrong_bits != 0 ? 1 : 0;
  bits.x |= wrong_bits;
}

void test_shared_memory() {
  const uint words = arguments.vectors * kVectorWords;
  uint planted = planted_bits();
  for (uint round = 0; round < arguments.rounds; ++round) {
    const uint key = first_word(round);
    [[dont_unroll]] for (uint element = 0; element <= kMarchReads; ++element) {
      for (uint step = lane; step < words; step += kLanes) {
        const uint place = march_place(element, step, words);
        const uint value = march_value(element, place, key);
        if (element > 0) {
          count_word(cells[place] ^ ~value);
          ++checked;
        }
        cells[place] = value ^ planted;
        planted = 0;
      }
      barrier();
    }
  }
}

uvec4 expected(uint index) {
  if (arguments.pattern.plain != 0) return plain_vector(arguments.pattern, first_vector() + index, 0);
  return hashed_vector(first_phase(), arguments.pattern.invert, index, 0);
}

void test_loads() {
  const uint tiles = arguments.vectors / kLanes;
  uint tile = high_product(first_word(gl_WorkGroupID.x), tiles);
  uint planted = planted_bits();
  for (uint round = 0; round < arguments.rounds; ++round) {
    const uint index = (tile * kLanes) + lane;
    const uvec4 wrong = data[index] ^ expected(index) ^ uvec4(planted, 0, 0, 0);
    planted = 0;
    if (wrong != uvec4(0)) {
      [[unroll]] for (uint word = 0; word < kVectorWords; ++word) count_word(wrong[word]);
    }
    checked += kVectorWords;
    tile = tile + 1 == tiles ? 0 : tile + 1;
  }
}

void store_data() {
  for (uint index = gl_GlobalInvocationID.x; index < arguments.vectors; index += arguments.blocks * kLanes)
    data[index] = expected(index);
}

void main() {
  const uint first_unit = this_unit;
  if (kTest == kMarchShared) test_shared_memory();
  if (kTest == kLoadData) test_loads();
  if (kTest == kStoreData) store_data();
  finish_waves(first_unit, 0);
}
