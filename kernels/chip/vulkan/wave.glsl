// The twin of wave.h and results.h. A driver chooses how many threads run in step, so a wave here is any 32 neighbours
// in a block, or a whole block that is smaller. Their results are summed in shared memory.
#include "kernels/platform.glsl"
#include "kernels/chip/formulas.h"

struct OperandBits {
  uvec2 mask, base;
};

layout(push_constant, std430) uniform Arguments {
  OperandBits inputs, sums;
  uint offset_low, offset_high;
  Pattern pattern;
  uint seed, rounds, depth, vectors, blocks, planted;
} arguments;

layout(binding = 0, std430) writeonly buffer Records { uint records[]; };

// The words of a WaveRecord.
const uint kChecked = 0, kSum = 2, kBits = 4, kSomeBits = 6, kLoaded = 8, kResultWords = 10, kRecordWords = 14;

layout(constant_id = 2) const uint kSharedWords = kResultWords;
shared uint cells[kSharedWords];

// This thread's part of its wave's result.
uint checked = 0;
uvec2 sum = uvec2(0);
uvec2 bits = uvec2(0);
uvec2 some_bits = uvec2(0);

uint next_word(inout uint state) {
  state = next_state(state);
  return word_of(state);
}

uint first_word(uint stream) { return word_of(next_state(first_state(arguments.seed, stream))); }

uint operand(inout uint state, OperandBits range) { return (next_word(state) & range.mask.x) + range.base.x; }

uvec2 wide_operand(inout uint state, OperandBits range) {
  const uint low = next_word(state);
  return wide_sum(uvec2(low, next_word(state)) & range.mask, range.base);
}

void fold(uvec2 word, inout uint chooser) {
  chooser = rotated(chooser, 1);
  bits ^= word;
  some_bits ^= word & chooser;
  sum = wide_sum(wide_sum(sum, wide_product(word.x, low_weight(chooser))), wide_product(word.y, high_weight(chooser)));
  ++checked;
}

uint planted_bits() { return gl_GlobalInvocationID.x == 0 ? arguments.planted : 0; }

// A barrier must stand between clearing, adding and writing.
void clear_wave(uint wave_lanes) {
  if (lane % wave_lanes != 0) return;
  [[unroll]] for (uint word = 0; word < kResultWords; ++word) cells[(lane / wave_lanes * kResultWords) + word] = 0;
}

// Hands over this thread's part. `shape` is zero for a test of memory. Wrong bits add up by "or", and the bits of
// results by "exclusive or".
void add_to_wave(uint wave_lanes, uint shape) {
  const uint at = lane / wave_lanes * kResultWords;
  ADD_WIDE(cells, at + kChecked, uvec2(checked, 0));
  ADD_WIDE(cells, at + kSum, sum);
  if (shape == 0) {
    atomicOr(cells[at + kBits], bits.x);
  } else {
    [[unroll]] for (uint word = 0; word < 2; ++word) {
      atomicXor(cells[at + kBits + word], bits[word]);
      atomicXor(cells[at + kSomeBits + word], some_bits[word]);
    }
  }
  checked = 0;
  sum = bits = some_bits = uvec2(0);
}

void write_record(uint wave_lanes, uint first_unit, uint shape) {
  if (lane % wave_lanes != 0) return;
  const uint at = lane / wave_lanes * kResultWords;
  const uint first = gl_GlobalInvocationID.x / wave_lanes * kRecordWords;
  const uvec3 rest = uvec3(first_unit, this_unit, shape);
  uint seal = arguments.seed | 1;
  [[unroll]] for (uint word = 0; word < kResultWords + 3; ++word) {
    const uint value = word < kResultWords ? cells[at + word] : rest[word - kResultWords];
    records[first + word] = value;
    seal = sealed(seal, value);
  }
  records[first + kRecordWords - 1] = seal;
}

void finish_waves(uint first_unit, uint shape) {
  barrier();
  clear_wave(kLeastWaveLanes);
  barrier();
  add_to_wave(kLeastWaveLanes, shape);
  barrier();
  write_record(kLeastWaveLanes, first_unit, shape);
}

// The twin of take_steps. The compiler may not unroll further, so that a test can count the instructions it has left.
#define TAKE_STEPS(one_step)                                                            \
  [[dont_unroll]] for (uint left = arguments.depth / kUnrolledSteps; left > 0; --left) { \
    [[unroll]] for (uint step = 0; step < kUnrolledSteps; ++step) one_step();           \
  }                                                                                     \
  [[dont_unroll]] for (uint left = arguments.depth % kUnrolledSteps; left > 0; --left) one_step()
