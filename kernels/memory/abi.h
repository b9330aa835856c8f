// What the host and the kernels exchange.
#pragma once

#include "kernels/constants.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

// A launch starts at a 64-bit offset and counts from there in 32 bits. So it has a largest size,
// and it never crosses a multiple of 2^32 vectors. A scattered launch counts bytes, and a streaming one words.
inline constexpr u64 kMaxStreamingBytes = u64{4} << 30;
inline constexpr u64 kMaxScatteredBytes = u64{1} << 30;
inline constexpr u64 kIndexWrapBytes = u64{kVectorBytes} << kWordBits;

// Each is a kernel named vramwalk_<action>. A streaming one is also built as vramwalk_<action>_8, with 8 loads in
// flight. The numbers are in constants.h, since the shaders need them too. `fill_and_sum` is a fill that also gives the
// checksum of what it means to write, which nearly doubles its arithmetic.
#define VRAMWALK_STREAMING_ACTIONS(X) \
  X(fill, kFill)                      \
  X(check, kCheck)                    \
  X(rewrite, kRewrite)                \
  X(checksum, kChecksum) X(copy, kCopy) X(compute, kCompute) X(read, kRead) X(fill_and_sum, kFillAndSum)
#define VRAMWALK_ACTIONS(X)     \
  VRAMWALK_STREAMING_ACTIONS(X) \
  X(scatter, kScatter)          \
  X(gather, kGather) X(atomic_add, kAtomicAdd) X(atomic_xor, kAtomicXor) X(chase, kChase) X(reread, kReread)

#define VRAMWALK_ENUMERATOR(action, number) action = (number),
enum class Action : unsigned char { VRAMWALK_ACTIONS(VRAMWALK_ENUMERATOR) };
#undef VRAMWALK_ENUMERATOR

// Whether it goes through a range from one end to the other. The others make scattered accesses, in an Order.
#define VRAMWALK_IS(name, number) action == Action::name ||
// NOLINTNEXTLINE(readability-simplify-boolean-expr): the list expands to "a || b ||"
constexpr bool is_streaming(Action action) { return VRAMWALK_STREAMING_ACTIONS(VRAMWALK_IS) false; }
#undef VRAMWALK_IS

constexpr bool fills(Action action) { return action == Action::fill || action == Action::fill_and_sum; }
constexpr bool compares(Action action) { return action == Action::check || action == Action::rewrite; }
// Whether its blocks add to a checksum.
constexpr bool sums(Action action) { return action != Action::fill && !compares(action); }

// The others work on hashed data only.
constexpr bool takes_plain_data(Action action) { return action == Action::fill || compares(action); }

// The data, as formulas.h computes it.
struct Pattern {
  u32 key[kVectorWords];
  u32 invert;     // zero, or all ones for the complement; a fill takes any bits
  u32 plain;      // zero for hashed data, which ignores the rest
  u32 step;       // added for each vector
  u32 rotation;   // bits to the left for each vector
  u32 alternate;  // vectors whose index has this bit, which is below 32, are inverted
};

// Which element each access reaches, as formulas.h computes it.
struct Order {
  u32 width;   // of an element, in bytes
  u32 stride;  // in elements; zero for a random permutation
  u32 rows;    // of a stride: the accesses in one trip through the range, or the places that a chase chooses from
  u32 bits;    // of a permutation's index
  u32 key;
  u32 first_access;
  u32 accesses;  // in this launch; of a computation, its rounds
};

struct WalkArguments {
  u64 offset;  // of the first vector (in a copy, of its source), in bytes from the start of the arena
  Pattern pattern;
  Order order;
  u32 flip;  // a rewrite stores what it read, xor this
  u32 vectors;
  u32 bucket_shift;  // a bucket spans 2^bucket_shift vectors, and at least a tile
  u32 descending;
  u32 blocks;
};

// Totals lie in the memory under test, so each is redundant: right + wrong is known, and the two sums cancel.
struct Totals {
  u64 counts;  // right vectors (or accesses) in the low half, wrong ones in the high half
  u64 checksum;
  u64 negated_checksum;
};

struct VectorSample {
  u32 index;
  u32 read[kVectorWords];
  u32 unit;  // the multiprocessor that read it
};

struct ErrorBucket {
  u32 counters[kBucketCounters];
  u32 samples_claimed;
  VectorSample samples[kBucketSamples];
};

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
