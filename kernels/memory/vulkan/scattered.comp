// The twin of scattered.h. NARROW is 1 or 2 for elements of so many bytes, which not every device has, and else 0.
#version 450
#extension GL_GOOGLE_include_directive : require
#if NARROW == 1
#extension GL_EXT_shader_8bit_storage : require
#define Narrow uint8_t
#elif NARROW == 2
#extension GL_EXT_shader_16bit_storage : require
#define Narrow uint16_t
#endif

#include "kernels/memory/vulkan/launch.glsl"

uvec4 expected(uint index) { return hashed_vector(first_phase(), arguments.pattern.invert, index, 0); }

// The parts of a word add up to the word, so any width gives the streaming kernels' checksum.
void add_word(uint word, uint bits_in_place) { add_product(bits_in_place, weights_of_vector(first_vector()).x + (2 * word)); }

#if NARROW != 0
layout(binding = 0, std430) buffer Narrows { Narrow narrows[]; };

void visit(uint element) {
  const uint word = element * NARROW / kWordBytes;
  const uint shift = 8 * (element * NARROW % kWordBytes);
  uint value;
  if (kAction == kScatter) {
    value = (word_of(expected(word / kVectorWords), word) >> shift) & ((1u << (8 * NARROW)) - 1);
    narrows[element] = Narrow(value);
  } else {
    value = uint(narrows[element]);
  }
  add_word(word, value << shift);
}

void perform(uint access) {
  const uint element = element_of(arguments.order, access);
  if (element < arguments.vectors * (kVectorBytes / NARROW)) visit(element);
}

void chase() {}
void reread() {}
#else
layout(binding = 0, std430) buffer Words { uint words[]; };
layout(binding = 0, std430) buffer Pairs { uvec2 pairs[]; };

void visit(uint element, uint count) {
  const uint word = element * count;
  uvec4 value = uvec4(0);
  if (kAction == kScatter) {
    const uvec4 vector = expected(word / kVectorWords);
    value.x = word_of(vector, word);
    if (count == 1) words[element] = value.x;
    if (count == 2) pairs[element] = value.xy = uvec2(value.x, word_of(vector, word + 1));
    if (count == kVectorWords) data[element] = value = vector;
  } else {
    if (count == 1) value.x = words[element];
    if (count == 2) value.xy = pairs[element];
    if (count == kVectorWords) value = data[element];
  }
  add_word(word, value.x);
  add_word(word + 1, value.y);
  add_word(word + 2, value.z);
  add_word(word + 3, value.w);
}

void perform(uint access) {
  if (kAction == kAtomicAdd || kAction == kAtomicXor) {
    const uint word = word_to_invert(access);
    const uint part = half_of_inversion(word_of(expected(word / kVectorWords), word), access, kAction == kAtomicAdd);
    if (kAction == kAtomicAdd) {
      atomicAdd(words[word], part);
    } else {
      atomicXor(words[word], part);
    }
    return;
  }
  const uint element = element_of(arguments.order, access);
  const uint width = arguments.order.width;
  if (element < arguments.vectors * (kVectorBytes / width)) visit(element, width / kWordBytes);
}

void chase() {
  for (uint word = arguments.order.key; visited < arguments.order.accesses; ++visited) {
    word = words[next_place(arguments.order, word, visited) * arguments.order.stride];
    add_to_checksum(word, 0);
  }
}

uvec4 sum_of_piece(inout uint piece) {
  uvec4 sum = uvec4(0);
  for (uint at = 0; at < kRereadVectors; at += kLanes) sum += data[piece * kRereadVectors + at + lane];
  piece = piece + 1 == arguments.vectors / kRereadVectors ? 0 : piece + 1;
  return sum;
}

void reread() {
  const uint pieces = arguments.order.accesses / kRereadVectors;
  const uint first = first_piece_of(gl_WorkGroupID.x, gl_NumWorkGroups.x, pieces);
  uint left = first_piece_of(gl_WorkGroupID.x + 1, gl_NumWorkGroups.x, pieces) - first;
  visited = left * (kRereadVectors / kLanes);
  uint piece = first % (arguments.vectors / kRereadVectors);
  uvec4 sum = uvec4(0);
  for (; left >= 4; left -= 4) sum += sum_of_piece(piece) + sum_of_piece(piece) + sum_of_piece(piece) + sum_of_piece(piece);
  for (; left > 0; --left) sum += sum_of_piece(piece);
  add_to_checksum(0, sum.x + sum.y + sum.z + sum.w);
}
#endif

void main() {
  clear_totals();
  barrier();
  if (kAction == kChase) {
    if (gl_GlobalInvocationID.x == 0) chase();
  } else if (kAction == kReread) {
    reread();
  } else {
    for (uint access = gl_GlobalInvocationID.x; access < arguments.order.accesses; access += gl_NumWorkGroups.x * kLanes) {
      perform(arguments.order.first_access + access);
      ++visited;
    }
  }
  publish_totals();
}
