#include "probes/chip/rig/exact_results.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/range.h"
#include "kernels/chip/results.h"

namespace vramwalk {
namespace {

using kernels::Layout;
using kernels::OperandBits;

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u32 word_bits_of(const NumberFormat& format) { return std::max(format.bits, kernels::kWordBits); }
constexpr u32 packed_in_word(const NumberFormat& format) { return word_bits_of(format) / format.bits; }
constexpr u32 exponent_shift_of(const NumberFormat& format) { return format.bits - 1 - format.exponent_bits; }

// Only normal numbers come up, and never zero.
double decoded(const NumberFormat& format, u64 bits) {
  const bool is_negative = ((bits >> (format.bits - 1)) & 1U) != 0;
  if (format.is_integer())
    return static_cast<double>(bits & low_bits(format.bits)) - (is_negative ? std::exp2(format.bits) : 0);
  const u32 shift = exponent_shift_of(format);
  const int exponent = static_cast<int>((bits >> shift) & low_bits(format.exponent_bits)) - format.bias;
  const auto digits = static_cast<double>((bits & low_bits(shift)) | (u64{1} << shift));
  return std::ldexp(is_negative ? -digits : digits, exponent - static_cast<int>(shift));
}

u64 encoded(const NumberFormat& format, double number) {
  if (format.is_integer()) return static_cast<u64>(static_cast<i64>(number)) & low_bits(format.bits);
  const u32 shift = exponent_shift_of(format);
  const int exponent = std::ilogb(number);
  const auto digits = static_cast<u64>(std::ldexp(std::abs(number), static_cast<int>(shift) - exponent));
  return (u64{number < 0} << (format.bits - 1)) | (static_cast<u64>(exponent + format.bias) << shift) |
         (digits & low_bits(shift));
}

// Numbers with so many random digits after the point, and 2^`random_exponent_bits` exponents from `exponent` on.
OperandBits floats(const NumberFormat& format, bool is_signed, int exponent, u32 random_exponent_bits, u32 digits) {
  const u32 shift = exponent_shift_of(format);
  digits = std::min(digits, format.fraction_bits);
  OperandBits bits{};
  for (u32 at = 0; at < word_bits_of(format); at += format.bits) {
    bits.mask |= ((u64{is_signed} << (format.bits - 1)) | (low_bits(random_exponent_bits + digits) << (shift - digits)))
                 << at;
    bits.base |= static_cast<u64>(exponent + format.bias) << shift << at;
  }
  return bits;
}

// One operand in every lane of a wave.
class Operand {
 public:
  Operand(std::vector<kernels::WordStream>& lanes, const NumberFormat& format, u32 words, const OperandBits& bits)
      : count_(words * packed_in_word(format)) {
    for (kernels::WordStream& lane : lanes) {
      for (u32 word = 0; word < words; ++word) {
        const u64 drawn = format.bits > kernels::kWordBits ? lane.operand<u64>(bits) : lane.operand<u32>(bits);
        for (u32 at = 0; at < word_bits_of(format); at += format.bits) numbers_.push_back(decoded(format, drawn >> at));
      }
    }
  }

  // In a lane.
  [[nodiscard]] u32 count() const { return count_; }
  [[nodiscard]] const double* at(u32 lane, u32 number) const { return &numbers_[(lane * count_) + number]; }

 private:
  u32 count_;
  std::vector<double> numbers_;
};

// So many lanes hold a part each of one row of a, and of one column of b.
u32 lanes_per_row(const Operation& operation) {
  if (operation.shape.layout == Layout::scalar || operation.shape.layout == Layout::wmma_gfx11) return 1;
  return operation.shape.layout == Layout::mma ? 4 : operation.lanes / 16;
}

// Of AMD's 16 by 16 results, in which a lane has the column lane % 16.
u32 row_of(Layout layout, u32 lane, u32 number) {
  const u32 group = lane / 16;
  if (layout == Layout::mfma_fp64) return group + (4 * number);
  if (layout == Layout::wmma_gfx11) return group + (2 * number);
  return (group * (layout == Layout::mfma ? 4 : 8)) + number;
}

// The sum of the products for one number of one lane. a and b spread the terms alike, so their order does not matter.
double products_for(const Operation& operation, const Operand& a, const Operand& b, u32 lane, u32 number) {
  const kernels::Shape& shape = operation.shape;
  const u32 packed = packed_in_word(operation.input);
  const bool is_mma = shape.layout == Layout::mma;
  const u32 a_lane = is_mma ? lane / 4 * 4 : row_of(shape.layout, lane, number);
  const u32 b_lane = is_mma ? 4 * ((2 * (lane % 4)) + (number % 2)) : lane % 16;
  // In a tall matrix of NVIDIA's, the words of a lane take turns between two rows.
  const u32 rows = shape.a_words / shape.b_words;
  double sum = 0;
  for (u32 part = 0, parts = lanes_per_row(operation); part < parts; ++part) {
    const u32 shift = part * (is_mma ? 1 : 16);
    for (u32 word = 0; word < shape.b_words; ++word) {
      const double* const from_a = a.at(a_lane + shift, ((word * rows) + (is_mma ? number / 2 : 0)) * packed);
      const double* const from_b = b.at(b_lane + shift, word * packed);
      for (u32 i = 0; i < packed; ++i) sum += from_a[i] * from_b[i];
    }
  }
  return sum;
}

u64 result_bits(const Operation& operation, const Operand& a, const Operand& b, const Operand& sum, u32 lane,
                u32 number) {
  const double start = *sum.at(lane, number);
  if (operation.shape.layout != Layout::scalar)
    return encoded(operation.sum, start + products_for(operation, a, b, lane, number));
  const double x = *a.at(lane, number);
  const double y = *b.at(lane, number);
  if (!operation.sum.is_integer()) return encoded(operation.sum, (x * y) + start);
  const auto bits = [&](double whole) { return encoded(operation.sum, whole); };
  return ((bits(start) * bits(y)) + bits(x)) & low_bits(operation.sum.bits);
}

// The words of one instruction's result in one lane.
void fold_results(const Operation& operation, const Operand& a, const Operand& b, const Operand& sum, u32 lane,
                  kernels::WaveResult& result, u32& chooser) {
  const u32 packed = packed_in_word(operation.sum);
  for (u32 first = 0; first < sum.count(); first += packed) {
    u64 word = result_bits(operation, a, b, sum, lane, first);
    for (u32 i = 1, shift = operation.sum.bits; shift < kernels::kWordBits; ++i, shift += operation.sum.bits)
      word |= result_bits(operation, a, b, sum, lane, first + i) << shift;
    if (operation.sum.bits > kernels::kWordBits) {
      kernels::fold_into(result, word, chooser);
    } else {
      kernels::fold_into(result, static_cast<u32>(word), chooser);
    }
    ++result.checked;
  }
}

u32 operands_of(const kernels::Shape& shape) {
  return shape.layout == Layout::scalar ? kernels::kScalarOperands : kernels::kMatrixOperands;
}

}  // namespace

u32 Operation::terms() const {
  return shape.layout == Layout::scalar ? 1 : lanes_per_row(*this) * shape.b_words * packed_in_word(input);
}

double Operation::operations_per_round() const {
  return 2.0 * operands_of(shape) * operands_of(shape) * lanes * shape.sum_words * packed_in_word(sum) * terms();
}

bool Operation::may_be_inexact() const {
  return !input.is_integer() && (shape.layout == Layout::wmma_gfx11 || shape.layout == Layout::wmma_gfx12 ||
                                 (shape.layout == Layout::cooperative && is_of_amd));
}

void Operation::choose_wide_operands(kernels::ChipArguments& arguments) const {
  if (input.is_integer()) {
    // An odd factor loses no bit of what it multiplies.
    const u64 odd = shape.layout == Layout::scalar ? 1 : 0;
    arguments.inputs = {~odd, odd};
    arguments.sums = {~u64{0}, 0};
    return;
  }
  // From 1/16 to 16, across which every bit of the exponent changes.
  arguments.inputs = floats(input, true, -4, 3, input.fraction_bits);
  arguments.sums = floats(sum, true, -4, 3, sum.fraction_bits);
}

// Inputs lie from 1 to 2, so K products stay below 4K. A sum starts from 4K to 8K, and so ends above 0 and below 16K.
// Every term is a multiple of 16K / 2^exact_bits.
void Operation::choose_exact_operands(kernels::ChipArguments& arguments) const {
  if (input.is_integer()) {
    choose_wide_operands(arguments);
    return;
  }
  const auto term_bits = static_cast<u32>(std::countr_zero(terms()));
  // It is negative terms that throw RDNA off.
  const bool is_signed = !may_be_inexact();
  arguments.inputs = floats(input, is_signed, 0, 0, (exact_bits - 4 - term_bits) / 2);
  arguments.sums = floats(sum, is_signed, static_cast<int>(term_bits) + 2, 0, exact_bits - 2);
}

kernels::WaveResult Operation::exact_result(const kernels::ChipArguments& arguments) const {
  std::vector<kernels::WordStream> inputs;
  std::vector<kernels::WordStream> starts;
  for (u32 lane = 0; lane < lanes; ++lane) {
    inputs.push_back(kernels::inputs_of(arguments.seed, lane, shape.layout));
    starts.push_back(kernels::sums_of(arguments.seed, lane));
  }
  const u32 count = operands_of(shape);
  kernels::WaveResult result{};
  for (u32 round = 0; round < arguments.rounds; ++round) {
    std::vector<Operand> a;
    std::vector<Operand> b;
    for (u32 i = 0; i < count; ++i) {
      a.emplace_back(inputs, input, shape.a_words, arguments.inputs);
      b.emplace_back(inputs, input, shape.b_words, arguments.inputs);
    }
    const Operand start(starts, sum, shape.sum_words, arguments.sums);
    for (u32 lane = 0; lane < lanes; ++lane) {
      u32 chooser = starts[lane].next();
      for (u32 i = 0; i < count * count; ++i)
        fold_results(*this, a[i % count], b[i / count], start, lane, result, chooser);
    }
  }
  return result;
}

}  // namespace vramwalk
