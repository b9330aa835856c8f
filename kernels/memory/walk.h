// The streaming kernels: fill, check, check-and-rewrite, checksum, copy, compute and a plain read to measure them by,
// for any kind of block (platform.h).
#pragma once

#include "kernels/memory/error_counters.h"
#include "kernels/memory/launch.h"
#include "kernels/memory/pattern.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

template <Action kAction, class Data, class Block, u32 kLoads>
class Walker {
 public:
  VRAMWALK_INLINE Walker(Block& block, const Memory& memory, const WalkArguments& arguments)
      : first_weights_(weights_at(arguments.offset)),
        pattern_(arguments.pattern, arguments.offset),
        block_(block),
        memory_(memory),
        arguments_(arguments) {}

  VRAMWALK_INLINE void run() {
    if constexpr (kCompares) clear_error_counters(block_);

    const u32 tiles = arguments_.vectors / kTile;
    const TileShare share = block_.share(tiles, arguments_.blocks);
    const bool descending = arguments_.descending != 0;
    // The host is short of instructions, so it steps the index and the data by adding. A GPU is short of registers.
    if constexpr (Block::kLanes == 1) {
      const u32 stride = descending ? 0 - kTile : kTile;
      const u32 end = index_at(share.end);
      Data here = data_at(index_at(share.begin));
      VRAMWALK_KEEP_LOOP
      for (u32 index = index_at(share.begin); index != end; index += stride, here.skip(stride))
        visit<kLoads>(here, index);
    } else {
      VRAMWALK_KEEP_LOOP
      for (u32 position = share.begin; position < share.end; position += share.step)
        visit<kLoads>(data_at(index_at(position)), index_at(position));
    }
    // The ragged end goes to the block that takes the tile next to it, where each block takes only one.
    if (block_.block() == (descending ? 0 : arguments_.blocks - 1)) {
      VRAMWALK_KEEP_LOOP
      for (u32 index = (tiles * kTile) + block_.lane(); index < arguments_.vectors; index += Block::kLanes)
        visit<1>(data_at(index), index);
    }
    publish_counts(block_, memory_, (u64{wrong_} << kWordBits) | right_);
    if constexpr (kCompares) {
      publish_error_counters(block_, memory_.buckets);
    } else if constexpr (kAction == Action::read) {
      publish_checksum(block_, memory_,
                       u64{plain_sum_[0] + plain_sum_[1] + plain_sum_[2] + plain_sum_[3]} << kWordBits);
    } else if constexpr (kAction != Action::fill) {
      publish_checksum(block_, memory_, checksum_.total());
    }
  }

 private:
  static constexpr bool kFills = fills(kAction);
  static constexpr bool kCompares = compares(kAction);
  static constexpr u32 kTile = Block::kLanes * kLoads;

  // Of this lane's first vector, in the tile that comes at this position of the walk.
  [[nodiscard]] VRAMWALK_INLINE u32 index_at(u32 position) const {
    const u32 tile = arguments_.descending != 0 ? (arguments_.vectors / kTile) - 1 - position : position;
    return (tile * kTile) + block_.lane();
  }

  [[nodiscard]] VRAMWALK_INLINE Data data_at(u32 index) const {
    Data data = pattern_;
    data.skip(index);
    return data;
  }

  // Handles kCount vectors that lie kLanes apart, so that neighbouring lanes touch neighbouring bytes.
  template <u32 kCount>
  VRAMWALK_INLINE void visit(const Data& here, u32 index) {
    const Vector* const from = (kAction == Action::copy ? memory_.source : memory_.data) + index;

    // The plain read is a baseline, and on the host it is fastest without.
    if constexpr (kAction != Action::read) block_.prefetch(from, arguments_.descending != 0);
    Vector values[kCount];
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kCount; ++k) {
      values[k] = kFills ? expected(here, k) : block_.load(from + (u64{k} * Block::kLanes));
    }
    if constexpr (!kFills && kCount > 1) issue_loads(arguments_.blocks);
    if constexpr (kFills || kAction == Action::copy) {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) store(index, k, values[k]);
    }
    if constexpr (kAction == Action::compute) {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) {
        const u32 wrong = miscalculates(values[k], arguments_.order.accesses, arguments_.order.key) ? 1U : 0U;
        wrong_ += wrong;
        right_ -= wrong;
      }
    }
    right_ += kCount;
    if constexpr (kCompares) {
      compare(here, index, values);
    } else if constexpr (kAction == Action::read) {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) plain_sum_ = plain_sum_ + values[k];
    } else if constexpr (kAction != Action::fill) {
      const Vector weights = first_weights_ + splat(index * kWeightStep);
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) checksum_.add(values[k], weights + splat(k * Block::kLanes * kWeightStep));
    }
  }

  template <u32 kCount>
  VRAMWALK_INLINE void compare(const Data& here, u32 index, Vector (&read)[kCount]) {
    Vector any_wrong = splat(0);
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kCount; ++k) any_wrong = any_wrong | (read[k] ^ expected(here, k));
    if (!any_bit(any_wrong)) [[likely]] {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) rewrite(index, k, read[k]);
      return;
    }
    const u32 wrong = record_errors(index, read);
    wrong_ += wrong;
    right_ -= wrong;
  }

  // Compares again, one vector at a time, and returns how many are wrong. Unrolled, or with the first comparison's
  // results kept, this would take the registers that let more blocks, and so more loads, be in flight.
  template <u32 kCount>
  VRAMWALK_INLINE u32 record_errors(u32 index, Vector (&values)[kCount]) {
    TileErrors<Block> errors(block_, memory_.buckets, index >> arguments_.bucket_shift);
    VRAMWALK_KEEP_LOOP
    for (u32 at = index; at != index + (kCount * Block::kLanes); at += Block::kLanes) {
      const Vector read = values[0];
      const Vector wrong_bits = read ^ pattern_.at(at);
      // A wrong vector is left as it is: the host reads it again to tell a bad cell from a bad read.
      if (any_bit(wrong_bits)) {
        errors.sample(at, read);
      } else {
        rewrite(at, 0, read);
      }
      // Registers have no index, so the values move up, and their wrong bits take their places.
      VRAMWALK_UNROLL
      for (u32 next = 1; next < kCount; ++next) values[next - 1] = values[next];
      values[kCount - 1] = wrong_bits;
    }
    // Where the two comparisons disagree, the arithmetic has failed. The host sees a count without a record.
    const u32 wrong = errors.count(index, values);
    return wrong > 0 ? wrong : 1;
  }

  VRAMWALK_INLINE static Vector expected(const Data& here, u32 k) { return here.at(0, k * Block::kLanes); }

  VRAMWALK_INLINE void store(u32 index, u32 k, Vector value) {
    block_.store(memory_.data + index + (u64{k} * Block::kLanes), value);
  }

  VRAMWALK_INLINE void rewrite(u32 index, u32 k, Vector read) {
    if constexpr (kAction == Action::rewrite) store(index, k, read ^ splat(arguments_.flip));
  }

  Vector first_weights_;
  Vector plain_sum_ = splat(0);
  ProductSum checksum_;
  Data pattern_;
  Block& block_;
  Memory memory_;
  WalkArguments arguments_;
  u32 right_ = 0;
  u32 wrong_ = 0;
};

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
