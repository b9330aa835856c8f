// What the host and the chip's kernels exchange. Results go straight to host memory, so bad VRAM cannot touch them.
#pragma once

#include "kernels/memory/abi.h"

namespace vramwalk::kernels {

// So many registers of each thread are tested. A thread can have 255, and the test needs the rest for itself.
inline constexpr u32 kHeldRegisters = 224;

// How an instruction spreads its matrices over the lanes of a wave. Vulkan hides that, so there the kernel spreads
// them itself, in the way of gfx12.
enum class Layout : unsigned char { scalar, mma, mfma, mfma_fp64, wmma_gfx11, wmma_gfx12, cooperative };
static_assert(static_cast<u32>(Layout::cooperative) == kCooperativeLayout);

// Of an instruction that computes a * b + sum: the words of each operand in one lane. A word has 64 bits where the
// numbers do, and otherwise 32.
struct Shape {
  Layout layout;
  unsigned char a_words;
  unsigned char b_words;
  unsigned char sum_words;
};

// An operand is (random bits & mask) + base. So the host chooses its sign, its range and its precision.
struct OperandBits {
  u64 mask;
  u64 base;
};

struct ChipArguments {
  OperandBits inputs;
  OperandBits sums;
  u64 offset;       // of the data, for its pattern
  Pattern pattern;  // of the data
  u32 seed;
  u32 rounds;
  u32 depth;    // of arithmetic: the instructions that add to a sum before it is checked
  u32 vectors;  // of the data, or of the shared memory
  u32 blocks;
  u32 planted;  // the self-check has the first thread flip these bits of one value
};

// What one wave did, summed over its lanes.
struct WaveResult {
  u64 checked;    // words
  u64 sum;        // of arithmetic, a checksum of its results; of memory, the wrong words
  u64 bits;       // of arithmetic, the exclusive or of its results; of memory, the wrong bits
  u64 some_bits;  // of arithmetic, the same of a random half, where an even number of flips is unlikely to cancel too
  u64 loaded;     // the checksum of the data that was read beside the arithmetic
};

struct WaveRecord {
  WaveResult result;
  u32 first_unit;  // a wave that is preempted can move to another multiprocessor
  u32 last_unit;
  u32 shape;  // the bytes of a Shape
  u32 seal;   // a hash of all this and the seed, which shows a record that was damaged or never written
};

}  // namespace vramwalk::kernels
