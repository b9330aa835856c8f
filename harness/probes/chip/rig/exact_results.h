// The operands of an arithmetic instruction, and its results as the host computes them.
#pragma once

#include "kernels/chip/abi.h"

namespace vramwalk {

// The layout of an integer or a floating-point type.
struct NumberFormat {
  kernels::u32 bits = 0;
  kernels::u32 exponent_bits = 0;  // zero for an integer
  kernels::u32 fraction_bits = 0;  // they follow the exponent; any bits below them are unused
  int bias = 0;

  [[nodiscard]] constexpr bool is_integer() const { return exponent_bits == 0; }
};

// An instruction that computes a * b + sum.
struct Operation {
  NumberFormat input;
  NumberFormat sum;
  kernels::u32 exact_bits = 0;  // of a sum, that the hardware is sure to keep
  kernels::Shape shape{};
  kernels::u32 lanes = 0;
  bool is_of_amd = false;

  // The products in one result.
  [[nodiscard]] kernels::u32 terms() const;
  // The multiplications and additions of a wave's round, at a depth of one.
  [[nodiscard]] double operations_per_round() const;
  // RDNA's matrix units are known to be a little off even where nothing needs rounding.
  [[nodiscard]] bool may_be_inexact() const;

  // For operands that leave nothing to round at a depth of one; or for ones of any sign, many sizes and all digits.
  void choose_exact_operands(kernels::ChipArguments& arguments) const;
  void choose_wide_operands(kernels::ChipArguments& arguments) const;

  // What a wave must report, with exact operands and a depth of one.
  [[nodiscard]] kernels::WaveResult exact_result(const kernels::ChipArguments& arguments) const;
};

}  // namespace vramwalk
