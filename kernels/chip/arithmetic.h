// The loop that tests one arithmetic instruction. Every wave computes the same, so the host computes the truth once,
// and waves can be compared with each other. To heat a card, it can stream memory at the same time.
#pragma once

#include "kernels/chip/wave.h"
#include "kernels/memory/pattern.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

template <class Word, u32 kCount>
struct Words {
  Word at[kCount];
};

// An instruction derives from this, and has a function `apply(a, b, sum)`.
template <Layout kItsLayout, class ItsWord, u32 kAWords, u32 kBWords, u32 kSumWords>
struct Instruction {
  using Word = ItsWord;
  using A = Words<Word, kAWords>;
  using B = Words<Word, kBWords>;
  using Sum = Words<Word, kSumWords>;
  static constexpr Layout kLayout = kItsLayout;
  static constexpr u32 kOperands = kLayout == Layout::scalar ? kScalarOperands : kMatrixOperands;
  static constexpr u32 kResults = kOperands * kOperands * kSumWords;
  static constexpr u32 kShape = static_cast<u32>(kLayout) | (kAWords << 8U) | (kBWords << 16U) | (kSumWords << 24U);
};

template <class Word, u32 kCount>
VRAMWALK_INLINE void draw(Words<Word, kCount>& words, WordStream& stream, const OperandBits& bits) {
  VRAMWALK_UNROLL
  for (Word& word : words.at) word = stream.operand<Word>(bits);
}

// Reads the data round and round, a tile in each round, and sums it as the checksum kernel does.
class Reader {
 public:
  VRAMWALK_INLINE Reader(const Vector* data, const ChipArguments& arguments)
      : first_weights_(weights_at(arguments.offset)),
        data_(data),
        vectors_(arguments.vectors),
        blocks_(arguments.blocks) {}

  VRAMWALK_INLINE void load() {
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kLoadsInFlight; ++k) values_[k] = index(k) < vectors_ ? data_[index(k)] : splat(0);
  }

  VRAMWALK_INLINE void add_to_checksum() {
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kLoadsInFlight; ++k) checksum_.add(values_[k], first_weights_ + splat(index(k) * kWeightStep));
    front_ += blocks_ * kTile;
    if (front_ >= vectors_) front_ = 0;
  }

  [[nodiscard]] VRAMWALK_INLINE u64 checksum() const { return checksum_.total(); }

 private:
  static constexpr u32 kTile = kBlockThreads * kLoadsInFlight;

  [[nodiscard]] VRAMWALK_INLINE u32 index(u32 k) const {
    return front_ + (Block::block() * kTile) + (k * kBlockThreads) + Block::lane();
  }

  Vector values_[kLoadsInFlight];
  Vector first_weights_;
  ProductSum checksum_;
  const Vector* data_;
  u32 vectors_;
  u32 blocks_;
  u32 front_ = 0;
};

// Neighbouring instructions differ in an operand, and none waits for the one before it.
template <class Op, u32 kSteps, u32 kCount>
VRAMWALK_INLINE void take_steps(u32 times, const typename Op::A (&a)[kCount], const typename Op::B (&b)[kCount],
                                typename Op::Sum (&sums)[kCount * kCount]) {
  // The compiler may not unroll it further, so that a test can count the instructions that it has left.
  VRAMWALK_KEEP_LOOP
  for (; times > 0; --times) {
    VRAMWALK_UNROLL
    for (u32 step = 0; step < kSteps; ++step) {
      VRAMWALK_UNROLL
      for (u32 i = 0; i < kCount * kCount; ++i) Op::apply(a[i % kCount], b[i / kCount], sums[i]);
    }
  }
}

// The data is only read beside the arithmetic, and is none of its operands.
template <class Op, bool kReads = false>
VRAMWALK_INLINE void test_arithmetic(WaveRecord* records, const Vector* data, const ChipArguments& arguments) {
  constexpr u32 kCount = Op::kOperands;
  const Recorder recorder(records, arguments);
  WordStream inputs = inputs_of(arguments.seed, wave_lane(), Op::kLayout);
  WordStream starts = sums_of(arguments.seed, wave_lane());
  Reader reader(data, arguments);  // NOLINT(misc-const-correctness): it changes where kReads
  WaveResult result{};
  u32 planted = planted_bits(arguments);

  VRAMWALK_KEEP_LOOP
  for (u32 round = 0; round < arguments.rounds; ++round) {
    if constexpr (kReads) reader.load();
    typename Op::A a[kCount];
    typename Op::B b[kCount];
    typename Op::Sum sums[kCount * kCount];
    VRAMWALK_UNROLL
    for (u32 i = 0; i < kCount; ++i) {
      draw(a[i], inputs, arguments.inputs);
      draw(b[i], inputs, arguments.inputs);
    }
    draw(sums[0], starts, arguments.sums);
    VRAMWALK_UNROLL
    for (u32 i = 1; i < kCount * kCount; ++i) sums[i] = sums[0];

    take_steps<Op, kUnrolledSteps>(arguments.depth / kUnrolledSteps, a, b, sums);
    take_steps<Op, 1>(arguments.depth % kUnrolledSteps, a, b, sums);

    sums[0].at[0] ^= planted;
    planted = 0;
    u32 chooser = starts.next();
    VRAMWALK_UNROLL
    for (const typename Op::Sum& sum : sums) {
      VRAMWALK_UNROLL
      for (const typename Op::Word word : sum.at) fold_into(result, word, chooser);
    }
    result.checked += Op::kResults;
    if constexpr (kReads) reader.add_to_checksum();
  }
  result.loaded = reader.checksum();
  recorder.write(result, Op::kShape);
}

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
