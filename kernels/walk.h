// The streaming kernels: fill, check, check-and-rewrite and checksum, for any kind of block (platform.h).
#pragma once

#include "kernels/error_counters.h"
#include "kernels/pattern.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

template <Action kAction, class Block>
class Walker {
 public:
  VRAMWALK_INLINE Walker(Block& block, Vector* data, Cell* cells, const WalkArguments& arguments)
      : first_phase_(phase_at(arguments.pattern, arguments.offset)),
        first_weights_(weights_at(arguments.offset)),
        block_(block),
        data_(data),
        cells_(cells),
        arguments_(arguments) {}

  VRAMWALK_INLINE void run(Totals* totals) {
    if constexpr (kCompares) clear_error_counters(block_);

    constexpr u32 kTile = Block::kLanes * kLoadsInFlight;
    const u32 tiles = arguments_.vectors / kTile;
    const TileShare share = block_.share(tiles, arguments_.blocks);
    VRAMWALK_KEEP_LOOP
    for (u32 turn = share.begin; turn < share.end; turn += share.step) {
      const u32 tile = arguments_.descending != 0 ? tiles - 1 - turn : turn;
      visit<kLoadsInFlight>((tile * kTile) + block_.lane());
    }
    if (block_.block() == 0) {
      VRAMWALK_KEEP_LOOP
      for (u32 index = (tiles * kTile) + block_.lane(); index < arguments_.vectors; index += Block::kLanes) {
        visit<1>(index);
      }
    }
    publish(totals);
  }

 private:
  static constexpr bool kCompares = kAction == Action::check || kAction == Action::rewrite;

  // Handles kCount vectors that lie kLanes apart, so that neighbouring lanes touch neighbouring bytes.
  template <u32 kCount>
  VRAMWALK_INLINE void visit(u32 index) {
    Vector* const place = data_ + index;
    Vector values[kCount];
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kCount; ++k) {
      if constexpr (kAction == Action::fill) {
        values[k] = expected(index, k);
        block_.store(place + (u64{k} * Block::kLanes), values[k]);
      } else {
        values[k] = block_.load(place + (u64{k} * Block::kLanes));
      }
    }
    if constexpr (kCompares) {
      compare(index, values);
    } else {
      const Vector weights = first_weights_ + splat(index * kWeightStep);
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) checksum_.add(values[k], weights + splat(k * Block::kLanes * kWeightStep));
      right_ += kCount;
    }
  }

  template <u32 kCount>
  VRAMWALK_INLINE void compare(u32 index, const Vector (&read)[kCount]) {
    Vector wrong_bits[kCount];
    Vector any_wrong = splat(0);
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kCount; ++k) {
      wrong_bits[k] = read[k] ^ expected(index, k);
      any_wrong = any_wrong | wrong_bits[k];
    }
    if (!any_bit(any_wrong)) [[likely]] {
      VRAMWALK_UNROLL
      for (u32 k = 0; k < kCount; ++k) rewrite(index, k, read[k]);
      right_ += kCount;
      return;
    }
    // A wrong vector is left as it is: the host reads it again to tell a bad cell from a bad read.
    VRAMWALK_UNROLL
    for (u32 k = 0; k < kCount; ++k) {
      if (!any_bit(wrong_bits[k])) rewrite(index, k, read[k]);
    }
    const u32 wrong = record_errors(block_, cells_, arguments_.cell_shift, index, read, wrong_bits);
    wrong_ += wrong;
    right_ += kCount - wrong;
  }

  [[nodiscard]] VRAMWALK_INLINE Vector expected(u32 index, u32 k) const {
    const Vector phase = first_phase_ + (splat(index) * phase_step());
    return data_of(arguments_.pattern, phase + (splat(k * Block::kLanes) * phase_step()));
  }

  VRAMWALK_INLINE void rewrite(u32 index, u32 k, Vector read) {
    if constexpr (kAction == Action::rewrite) {
      block_.store(data_ + index + (u64{k} * Block::kLanes), read ^ splat(arguments_.flip));
    }
  }

  VRAMWALK_INLINE void publish(Totals* totals) {
    const u64 counts = block_.sum((u64{wrong_} << kWordBits) | right_);
    if (block_.lane() == 0) block_.add(&totals->counts, counts);
    if constexpr (kCompares) {
      publish_error_counters(block_, cells_);
    } else {
      const u64 checksum = block_.sum(checksum_.total());
      if (block_.lane() != 0) return;
      block_.add(&totals->checksum, checksum);
      block_.add(&totals->negated_checksum, 0 - checksum);
    }
  }

  Vector first_phase_;
  Vector first_weights_;
  ProductSum checksum_;
  Block& block_;
  Vector* data_;
  Cell* cells_;
  WalkArguments arguments_;
  u32 right_ = 0;
  u32 wrong_ = 0;
};

template <Action kAction, class Block>
VRAMWALK_INLINE void walk(Block& block, Vector* data, Totals* totals, Cell* cells, const WalkArguments& arguments) {
  Walker<kAction, Block>(block, data, cells, arguments).run(totals);
}

// For the host, where the action is known only at run time.
template <class Block>
VRAMWALK_INLINE void walk(Action action, Block& block, Vector* data, Totals* totals, Cell* cells,
                          const WalkArguments& arguments) {
  switch (action) {
    case Action::fill: walk<Action::fill>(block, data, totals, cells, arguments); break;
    case Action::check: walk<Action::check>(block, data, totals, cells, arguments); break;
    case Action::rewrite: walk<Action::rewrite>(block, data, totals, cells, arguments); break;
    case Action::checksum: walk<Action::checksum>(block, data, totals, cells, arguments); break;
  }
}

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
