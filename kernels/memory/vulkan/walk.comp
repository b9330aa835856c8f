// The twin of walk.h: the streaming kernels, in 16-byte accesses that coalesce.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "kernels/memory/vulkan/launch.glsl"
#include "kernels/memory/vulkan/error_counters.glsl"

layout(constant_id = 2) const bool kPlain = false;
layout(constant_id = 3) const uint kLoads = kLoadsInFlight;
const bool kFills = kAction == kFill || kAction == kFillAndSum;
const bool kCompares = kAction == kCheck || kAction == kRewrite;

layout(binding = 1, std430) readonly buffer Source { uvec4 source[]; };

// Where the block stands: the first vector of its tile. And the phase of this thread's first vector, for hashed data.
// Drivers leave a multiplication in the loop, so both advance by adding.
uint tile_start;
uvec4 phase;
#define index (tile_start + lane)

void move_to(uint vector) {
  tile_start = vector;
  phase = first_phase() + (index * phase_step());
}

uvec4 expected(uint ahead) {
  if (kPlain) return plain_vector(arguments.pattern, first_vector() + index, ahead);
  return hashed_vector(phase, arguments.pattern.invert, 0, ahead);
}

uvec4 fetch(uint ahead) {
  if (kFills) return expected(ahead);
  if (kAction == kCopy) return source[index + ahead];
  return data[index + ahead];
}

void rewrite(uint ahead, uvec4 read) {
  if (kAction == kRewrite) data[index + ahead] = read ^ arguments.flip;
}

uvec4 values[kLoads];

// For a loop that is not unrolled. With an index the values would all lie in memory, so the others move up.
uvec4 take_first(uint count) {
  const uvec4 first = values[0];
  [[unroll]] for (uint next = 1; next < count; ++next) values[next - 1] = values[next];
  return first;
}

// Compares again, one vector at a time. A wrong one is left as it is: the host reads it again to tell a bad cell from
// a bad read.
void record_errors(uint count) {
  uint found = 0;
  [[dont_unroll]] for (uint k = 0; k < count; ++k) {
    const uvec4 read = take_first(count);
    const uvec4 wrong_bits = read ^ expected(k * kLanes);
    if (wrong_bits == uvec4(0)) {
      rewrite(k * kLanes, read);
    } else {
      record_error(index + (k * kLanes), read, wrong_bits);
      ++found;
    }
  }
  // Where the two comparisons disagree, the arithmetic has failed. The host sees a count without a record.
  wrong += max(found, 1);
}

void compare(uint count) {
  uvec4 any_wrong = uvec4(0);
  [[unroll]] for (uint k = 0; k < count; ++k) {
    any_wrong |= kPlain ? values[k] ^ expected(k * kLanes)
                        : hashed_difference(values[k], phase + (k * kLanes * phase_step()), arguments.pattern.invert);
  }
  if ((any_wrong.x | any_wrong.y | any_wrong.z | any_wrong.w) == 0) {
    [[unroll]] for (uint k = 0; k < count; ++k) rewrite(k * kLanes, values[k]);
  } else {
    record_errors(count);
  }
}

// A sum of multiples of words, given its low 32 bits and the same sum of the words' upper halves. Neither that nor the
// sum of their lower halves may overflow.
uvec2 widened(uint low, uint of_upper_halves) {
  return uvec2(low, (of_upper_halves + ((low - (of_upper_halves << 16)) >> 16)) >> 16);
}

// Adds kLoadsInFlight values to the checksum. A product of 64 bits takes up to seven instructions, so there is only
// one: each weight is the first plus a small constant.
void add_group(uint first, uint first_weight) {
  uvec2 sum = uvec2(0);
  uvec2 by_distance = uvec2(0);
  [[unroll]] for (uint k = 0; k < kLoadsInFlight; ++k) {
    [[unroll]] for (uint word = 0; word < kVectorWords; ++word) {
      const uvec2 value = uvec2(values[first + k][word], values[first + k][word] >> 16);
      sum += value;
      by_distance += value * ((k * kLanes * kVectorWords) + word);
    }
  }
  sum = widened(sum.x, sum.y);
  by_distance = widened(by_distance.x, by_distance.y);
  add_product(sum.x, first_weight);
  add_to_checksum(by_distance.x << 1, (sum.y * first_weight) + (by_distance.y << 1) + (by_distance.x >> 31));
}

void add_values(uint count) {
  const uvec4 weights = weights_of_vector(first_vector() + index);
  const uint step = kLanes * kWeightStep;
  // Every 8 GiB the weights begin again.
  if (count > 1 && weights_of_vector(first_vector() + tile_start).x < -(count * step)) {
    [[unroll]] for (uint k = 0; k < count; k += kLoadsInFlight) add_group(k, weights.x + (k * step));
    return;
  }
  [[unroll]] for (uint k = 0; k < count; ++k) {
    [[unroll]] for (uint word = 0; word < kVectorWords; ++word) add_product(values[k][word], weights[word] + (k * step));
  }
}

// Handles so many vectors, which lie kLanes apart.
void visit(uint count) {
  [[unroll]] for (uint k = 0; k < count; ++k) values[k] = fetch(k * kLanes);
  visited += count;
  [[unroll]] for (uint k = 0; k < count; ++k) {
    if (kFills || kAction == kCopy) data[index + (k * kLanes)] = values[k];
    if (kAction == kRead) checksum.y += values[k].x + values[k].y + values[k].z + values[k].w;
  }
  if (kCompares) {
    compare(count);
  } else if (kAction != kFill && kAction != kRead) {
    add_values(count);
  }
  [[dont_unroll]] for (uint k = 0; kAction == kCompute && k < count; ++k) {
    if (miscalculates(take_first(count), arguments.order.accesses, arguments.order.key)) ++wrong;
  }
}

void main() {
  // A block may have only one tile, so what it does before and after must be short: one barrier each.
  clear_totals();
  if (kCompares) clear_error_counters();
  barrier();
  const bool descending = arguments.descending != 0;
  const uint tile_vectors = kLanes * kLoads;
  const uint tiles = arguments.vectors / tile_vectors;
  // Numbers of 32 bits wrap, so one sum serves both directions.
  const uint stride = (descending ? -gl_NumWorkGroups.x : gl_NumWorkGroups.x) * tile_vectors;
  const uvec4 phase_stride = stride * phase_step();
  move_to((descending ? tiles - 1 - gl_WorkGroupID.x : gl_WorkGroupID.x) * tile_vectors);
  for (uint position = gl_WorkGroupID.x; position < tiles; position += gl_NumWorkGroups.x) {
    visit(kLoads);
    tile_start += stride;
    phase += phase_stride;
  }
  // The ragged end goes to the block that takes the tile next to it, where each block takes only one.
  if (gl_WorkGroupID.x == (descending ? 0 : gl_NumWorkGroups.x - 1)) {
    for (move_to(tiles * tile_vectors); tile_start < arguments.vectors; move_to(tile_start + kLanes)) {
      if (index < arguments.vectors) visit(1);
    }
  }
  publish_totals();
  if (kCompares && block_saw_errors()) publish_error_counters();
}
