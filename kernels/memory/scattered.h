// The kernels that do not stream: narrow, strided and shuffled accesses, atomics, the pointer chase, and
// the reread, which reads a range many times in one launch.
// They leave or expect the same hashed data as the streaming ones, which then place any error to the bit.
#pragma once

#include "kernels/memory/formulas.h"
#include "kernels/memory/launch.h"
#include "kernels/memory/pattern.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

template <Action kAction, class Block>
class ScatteredAccess {
 public:
  VRAMWALK_INLINE ScatteredAccess(Block& block, const Memory& memory, const WalkArguments& arguments)
      : pattern_(arguments.pattern, arguments.offset), block_(block), memory_(memory), arguments_(arguments) {}

  VRAMWALK_INLINE void run() {
    if constexpr (kAction == Action::chase) {
      if (block_.block() == 0 && block_.lane() == 0) chase();
    } else if constexpr (kAction == Action::reread) {
      reread();
    } else {
      const u32 accesses = arguments_.order.accesses;
      const TileShare share = block_.share((accesses + Block::kLanes - 1) / Block::kLanes, arguments_.blocks);
      VRAMWALK_KEEP_LOOP
      for (u32 tile = share.begin; tile < share.end; tile += share.step) {
        const u32 access = (tile * Block::kLanes) + block_.lane();
        if (access < accesses) perform(arguments_.order.first_access + access);
      }
    }
    publish_counts(block_, memory_, performed_);
    publish_checksum(block_, memory_, checksum_);
  }

 private:
  VRAMWALK_INLINE void perform(u32 access) {
    ++performed_;
    if constexpr (kAction == Action::atomic_add || kAction == Action::atomic_xor) {
      invert_half(access);
    } else {
      const u32 width = arguments_.order.width;
      const u64 byte = u64{element_of(arguments_.order, access)} * width;
      if (byte >= u64{arguments_.vectors} * kVectorBytes) return;
      const auto at = static_cast<u32>(byte);
      if (width == 1) access_as<unsigned char>(at);
      if (width == 2) access_as<unsigned short>(at);
      if (width == 4) access_as<u32>(at);
      if (width == 8) access_as<u64>(at);
      if (width == kVectorBytes) access_vector(at);
    }
  }

  // The parts of a word add up to the word, so any width gives the streaming kernels' checksum.
  VRAMWALK_INLINE void add_to_checksum(u32 byte, u32 bits_in_place) {
    checksum_ += u64{bits_in_place} * (weights_at(arguments_.offset)[0] + (2 * (byte / kWordBytes)));
  }

  template <class Element>
  VRAMWALK_INLINE void access_as(u32 byte) {
    Element* const place = reinterpret_cast<Element*>(memory_.data) + (byte / sizeof(Element));
    const u32 shift = 8 * (byte % kWordBytes);
    u64 value = 0;
    if constexpr (kAction == Action::scatter) {
      const Vector vector = pattern_.at(byte / kVectorBytes);
      const u32 word = byte / kWordBytes;
      value = static_cast<Element>(((u64{word_of(vector, word + 1)} << kWordBits) | word_of(vector, word)) >> shift);
      block_.store(place, static_cast<Element>(value));
    } else {
      value = block_.load(place);
    }
    add_to_checksum(byte, static_cast<u32>(value) << shift);
    add_to_checksum(byte + kWordBytes, static_cast<u32>(value >> kWordBits));
  }

  VRAMWALK_INLINE void access_vector(u32 byte) {
    Vector* const place = memory_.data + (byte / kVectorBytes);
    const Vector value = kAction == Action::scatter ? pattern_.at(byte / kVectorBytes) : block_.load(place);
    if constexpr (kAction == Action::scatter) block_.store(place, value);
    VRAMWALK_UNROLL
    for (u32 word = 0; word < kVectorWords; ++word) add_to_checksum(byte + (word * kWordBytes), value[word]);
  }

  VRAMWALK_INLINE void invert_half(u32 access) {
    const u32 word = word_to_invert(access);
    const u32 half =
        half_of_inversion(word_of(pattern_.at(word / kVectorWords), word), access, kAction == Action::atomic_add);
    u32* const place = reinterpret_cast<u32*>(memory_.data) + word;
    if constexpr (kAction == Action::atomic_add) {
      block_.add(place, half);
    } else {
      block_.toggle(place, half);
    }
  }

  VRAMWALK_INLINE void chase() {
    const Order order = arguments_.order;
    const auto* const words = reinterpret_cast<const u32*>(memory_.data);
    u32 word = order.key;
    VRAMWALK_KEEP_LOOP
    for (; performed_ < order.accesses; ++performed_) {
      word = block_.load(words + (u64{next_place(order, word, performed_)} * order.stride));
      checksum_ += word;
    }
  }

  // Its checksum is that of a plain read, times the trips. A weighted one could not keep up with the first cache.
  VRAMWALK_INLINE void reread() {
    const u32 in_range = arguments_.vectors / kRereadVectors;
    const u32 pieces = arguments_.order.accesses / kRereadVectors;
    const u32 first = first_piece_of(block_.block(), arguments_.blocks, pieces);
    u32 left = first_piece_of(block_.block() + 1, arguments_.blocks, pieces) - first;
    performed_ = left * (kRereadVectors / Block::kLanes);
    u32 piece = first % in_range;
    const auto next = [&] {
      const Vector* const from = memory_.data + (u64{piece} * kRereadVectors) + block_.lane();
      piece = piece + 1 == in_range ? 0 : piece + 1;
      return from;
    };
    static_assert(kLoadsInFlight == 4);
    Vector sum = splat(0);
    if constexpr (Block::kLanes == kRereadVectors) {
      VRAMWALK_KEEP_LOOP
      for (; left >= kLoadsInFlight; left -= kLoadsInFlight) {
        const Vector values[]{block_.load(next()), block_.load(next()), block_.load(next()), block_.load(next())};
        issue_loads(arguments_.blocks);
        sum = sum + values[0] + values[1] + values[2] + values[3];
      }
      VRAMWALK_KEEP_LOOP
      for (; left > 0; --left) sum = sum + block_.load(next());
    } else {
      for (; left > 0; --left) sum = sum + sum_of_piece(next());
    }
    checksum_ = u64{sum[0] + sum[1] + sum[2] + sum[3]} << kWordBits;
  }

  // For a host thread. Each addition waits for the last, so it keeps several sums.
  VRAMWALK_INLINE Vector sum_of_piece(const Vector* from) {
    Vector sums[kLoadsInFlight]{};
    VRAMWALK_UNROLL
    for (u32 at = 0; at < kRereadVectors; at += kLoadsInFlight) {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kLoadsInFlight; ++k) sums[k] = sums[k] + block_.load(from + at + k);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
  }

  HashedData pattern_;
  Block& block_;
  Memory memory_;
  WalkArguments arguments_;
  u32 performed_ = 0;
  u64 checksum_ = 0;
};

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
