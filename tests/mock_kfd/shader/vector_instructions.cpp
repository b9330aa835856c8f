// Vector arithmetic.
#include <cmath>

#include "mock_kfd/shader/instruction_set.h"

namespace vramwalk::mock_kfd {
namespace {

template <size_t... Index>
auto read_sources(const Wave& wave, const Instruction& instruction, std::index_sequence<Index...> /*which*/) {
  return std::array<Lanes, sizeof...(Index)>{wave.read_lanes(source_operand(instruction, Index))...};
}

template <class Formula>
Operation in_each_lane(Formula formula) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto sources = read_sources(wave, instruction, std::make_index_sequence<Signature<Formula>::kSources>{});
    Lanes results{};
    for (u32 lane = 0; lane < wave.lanes; ++lane)
      results[lane] = Signature<Formula>::evaluate(formula, [&](size_t i) { return sources[i][lane]; });
    wave.write_active_lanes(instruction.operands[0], results);
  };
}

// The operands are: result, carries out, a, b, carries in. The last may be missing, or both masks.
Operation with_carry(auto formula) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto& operands = instruction.operands;
    const bool has_carries_out = operands.size() > 3;
    const u64 carries_in = operands.size() > 4 ? wave.mask(operands[4]) : 0;
    const Lanes a = wave.read_lanes(operands[has_carries_out ? 2 : 1]);
    const Lanes b = wave.read_lanes(operands[has_carries_out ? 3 : 2]);
    Lanes results{};
    u64 carries_out = 0;
    for (u32 lane = 0; lane < wave.lanes; ++lane) {
      const i64 exact = formula(low_word(a[lane]), low_word(b[lane]), from_bits<i64>(bit_field(carries_in, lane, 1)));
      carries_out |= to_bits(!std::in_range<u32>(exact)) << lane;
      results[lane] = to_bits(instruction.clamps ? std::clamp<i64>(exact, 0, UINT32_MAX) : exact);
    }
    wave.write_active_lanes(operands[0], results);
    if (has_carries_out) wave.set_mask(operands[1], carries_out & wave.exec());
  };
}

// From gfx10 on, v_cmpx writes only EXEC and has no destination.
Operation compares_lanes(auto relation) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto& operands = instruction.operands;
    const Lanes a = wave.read_lanes(operands[operands.size() - 2]);
    const Lanes b = wave.read_lanes(operands.back());
    u64 mask = 0;
    wave.for_active_lanes([&](u32 lane) {
      mask |= to_bits(relation(comparable(instruction, a[lane]), comparable(instruction, b[lane]))) << lane;
    });
    if (operands.size() == 3) wave.set_mask(operands[0], mask);
    if (instruction.name.starts_with("v_cmpx")) wave.set_exec(mask);
  };
}

// Adds to b the number of bits in a that stand for lower lanes. a covers 32 lanes from `first_lane` on.
Operation counts_lower_lanes(u32 first_lane) {
  return [=](Wave& wave, const Instruction& instruction) {
    const Lanes a = wave.read_lanes(instruction.operands[1]);
    Lanes b = wave.read_lanes(instruction.operands[2]);
    for (u32 lane = 0; lane < wave.lanes; ++lane)
      b[lane] += to_bits(std::popcount(low_word(a[lane] & (low_bits(lane) >> first_lane))));
    wave.write_active_lanes(instruction.operands[0], b);
  };
}

void multiply_add_64(Wave& wave, const Instruction& instruction) {
  const Lanes a = wave.read_lanes(instruction.operands[2]);
  const Lanes b = wave.read_lanes(instruction.operands[3]);
  const Lanes c = wave.read_lanes(instruction.operands[4]);
  Lanes results;
  u64 carries = 0;
  for (u32 lane = 0; lane < wave.lanes; ++lane) {
    results[lane] = (u64{low_word(a[lane])} * low_word(b[lane])) + c[lane];
    carries |= to_bits(results[lane] < c[lane]) << lane;
  }
  wave.write_active_lanes(instruction.operands[0], results);
  wave.set_mask(instruction.operands[1], carries & wave.exec());
}

void select_by_mask(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  const u64 mask = operands.size() > 3 ? wave.mask(operands[3]) : wave.mask(kVcc);
  Lanes a = wave.read_lanes(operands[1]);
  const Lanes b = wave.read_lanes(operands[2]);
  for (u32 lane = 0; lane < wave.lanes; ++lane) a[lane] = is_bit_set(mask, lane) ? b[lane] : a[lane];
  wave.write_active_lanes(operands[0], a);
}

u32 packed_source(u64 pair, PackedHalf half, size_t source, u32 bits = 32) {
  const u32 value = low_word(bit_field(pair, is_bit_set(half.takes_high, source) ? bits : 0, bits));
  return is_bit_set(half.negates, source) ? value ^ (1U << (bits - 1)) : value;
}

// A half has so many bits.
template <class Formula>
Operation in_each_half(u32 bits, Formula formula) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto sources = read_sources(wave, instruction, std::make_index_sequence<Signature<Formula>::kSources>{});
    Lanes results{};
    for (u32 lane = 0; lane < wave.lanes; ++lane) {
      const auto result_for = [&](PackedHalf half) {
        return low_word(Signature<Formula>::evaluate(
            formula, [&](size_t i) { return packed_source(sources[i][lane], half, i, bits); }));
      };
      results[lane] = result_for(instruction.low_half) | (u64{result_for(instruction.high_half)} << bits);
    }
    wave.write_active_lanes(instruction.operands[0], results);
  };
}

// Unlike the other packed instructions, it takes a word from each source, and chooses both by op_sel.
void move_packed(Wave& wave, const Instruction& instruction) {
  Lanes a = wave.read_lanes(instruction.operands[1]);
  const Lanes b = wave.read_lanes(instruction.operands[2]);
  for (u32 lane = 0; lane < wave.lanes; ++lane)
    a[lane] =
        join_words(packed_source(a[lane], instruction.low_half, 0), packed_source(b[lane], instruction.low_half, 1));
  wave.write_active_lanes(instruction.operands[0], a);
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  const u32 lane = static_cast<u32>(std::countr_zero(wave.exec())) % kMostLanes;
  wave.write_scalar(instruction.operands[0], wave.read(instruction.operands[1], lane));
}

void read_lane(Wave& wave, const Instruction& instruction) {
  const u32 lane = low_word(wave.read(instruction.operands[2])) % wave.lanes;
  wave.write_scalar(instruction.operands[0], wave.read(instruction.operands[1], lane));
}

void write_lane(Wave& wave, const Instruction& instruction) {
  const u32 lane = low_word(wave.read(instruction.operands[2])) % wave.lanes;
  wave.vectors[instruction.operands[0].index][lane] = low_word(wave.read(instruction.operands[1]));
}

u32 permute_bytes(u64 bytes, u32 selectors) {
  constexpr u64 kSelectsZero = 12;
  u64 result = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    const u64 selector = bit_field(selectors, shift, 8);
    if (selector < sizeof bytes) {
      result |= bit_field(bytes, 8 * selector, 8) << shift;
    } else if (selector > kSelectsZero) {
      result |= low_bits(8) << shift;
    } else if (selector != kSelectsZero) {
      throw IllegalInstruction{"not implemented: v_perm_b32 with a selector for a sign"};
    }
  }
  return low_word(result);
}

u32 multiply_24(u32 a, u32 b) { return low_word(bit_field(a, 0, 24) * bit_field(b, 0, 24)); }

constexpr auto kAddHalves = [](Half a, Half b) { return Half{a.value + b.value}; };
constexpr auto kMultiplyHalves = [](Half a, Half b) { return Half{a.value * b.value}; };
constexpr auto kFuseHalves = [](Half a, Half b, Half c) { return Half{(a.value * b.value) + c.value}; };

}  // namespace

std::vector<Definition> vector_instructions() {
  return {
      {"v_mov_b(32|64)|v_accvgpr_(read|write|mov)(_b32)?", in_each_lane([](u64 a) { return a; })},
      {"v_pk_mov_b32", move_packed},
      {"v_cndmask_b32", select_by_mask},
      {"v_readfirstlane_b32", read_first_lane},
      {"v_readlane_b32", read_lane},
      {"v_writelane_b32", write_lane},
      {"v_mbcnt_lo_u32_b32", counts_lower_lanes(0)},
      {"v_mbcnt_hi_u32_b32", counts_lower_lanes(32)},

      {"v_add(c|_nc|c?_co|_co_ci)?_u32", with_carry([](i64 a, i64 b, i64 carry) { return a + b + carry; })},
      {"v_sub(b|_nc|b?_co|_co_ci)?_u32", with_carry([](i64 a, i64 b, i64 borrow) { return a - b - borrow; })},
      {"v_subb?rev(_nc|_co|_co_ci)?_u32", with_carry([](i64 a, i64 b, i64 borrow) { return b - a - borrow; })},
      {"v_add3_u32", in_each_lane([](u32 a, u32 b, u32 c) { return a + b + c; })},
      {"v_add(_nc)?_u16", in_each_lane([](u32 a, u32 b) { return static_cast<u16>(a + b); })},
      {"v_sub(_nc)?_u16", in_each_lane([](u32 a, u32 b) { return static_cast<u16>(a - b); })},
      {"v_mul_lo_u16", in_each_lane([](u32 a, u32 b) { return static_cast<u16>(a * b); })},
      {"v_mul_lo_u32", in_each_lane([](u32 a, u32 b) { return a * b; })},
      {"v_mul_hi_u32", in_each_lane([](u32 a, u32 b) { return high_word(u64{a} * b); })},
      {"v_mul_u32_u24", in_each_lane([](u32 a, u32 b) { return multiply_24(a, b); })},
      {"v_mad_u32_u24", in_each_lane([](u32 a, u32 b, u32 c) { return multiply_24(a, b) + c; })},
      {"v_mad(_co)?_u64_u32", multiply_add_64},
      {"v_min_u32", in_each_lane([](u32 a, u32 b) { return std::min(a, b); })},
      {"v_max_u32", in_each_lane([](u32 a, u32 b) { return std::max(a, b); })},

      {"v_and_b32", in_each_lane([](u32 a, u32 b) { return a & b; })},
      {"v_or_b32", in_each_lane([](u32 a, u32 b) { return a | b; })},
      {"v_xor_b32", in_each_lane([](u32 a, u32 b) { return a ^ b; })},
      {"v_not_b32", in_each_lane([](u32 a) { return ~a; })},
      {"v_bcnt_u32_b32", in_each_lane([](u32 a, u32 b) { return static_cast<u32>(std::popcount(a)) + b; })},
      {"v_(ffbh|clz_i32)_u32",
       in_each_lane([](u32 a) { return a == 0 ? ~0U : static_cast<u32>(std::countl_zero(a)); })},
      {"v_(ffbl|ctz_i32)_b32",
       in_each_lane([](u32 a) { return a == 0 ? ~0U : static_cast<u32>(std::countr_zero(a)); })},
      {"v_or3_b32", in_each_lane([](u32 a, u32 b, u32 c) { return a | b | c; })},
      {"v_xor3_b32", in_each_lane([](u32 a, u32 b, u32 c) { return a ^ b ^ c; })},
      {"v_and_or_b32", in_each_lane([](u32 a, u32 b, u32 c) { return (a & b) | c; })},
      {"v_xad_u32", in_each_lane([](u32 a, u32 b, u32 c) { return (a ^ b) + c; })},
      {"v_lshlrev_b16", in_each_lane([](u32 a, u32 b) { return static_cast<u16>(b << (a % 16)); })},
      {"v_lshlrev_b32", in_each_lane([](u32 a, u32 b) { return b << (a % 32); })},
      {"v_lshrrev_b32", in_each_lane([](u32 a, u32 b) { return b >> (a % 32); })},
      {"v_ashrrev_i32", in_each_lane([](u32 a, i32 b) { return b >> (a % 32); })},
      {"v_lshlrev_b64", in_each_lane([](u32 a, u64 b) { return b << (a % 64); })},
      {"v_lshrrev_b64", in_each_lane([](u32 a, u64 b) { return b >> (a % 64); })},
      {"v_lshl_add_u32", in_each_lane([](u32 a, u32 b, u32 c) { return (a << (b % 32)) + c; })},
      {"v_lshl_add_u64", in_each_lane([](u64 a, u32 b, u64 c) { return (a << (b % 8)) + c; })},
      {"v_add_lshl_u32", in_each_lane([](u32 a, u32 b, u32 c) { return (a + b) << (c % 32); })},
      {"v_lshl_or_b32", in_each_lane([](u32 a, u32 b, u32 c) { return (a << (b % 32)) | c; })},
      {"v_alignbit_b32", in_each_lane([](u32 a, u32 b, u32 c) { return join_words(b, a) >> (c % 32); })},
      {"v_perm_b32", in_each_lane([](u32 a, u32 b, u32 c) { return permute_bytes(join_words(b, a), c); })},
      {"v_bfe_u32", in_each_lane([](u32 a, u32 b, u32 c) { return bit_field(a, b % 32, c % 32); })},
      {"v_bfe_i32", in_each_lane([](i32 a, u32 b, u32 c) { return sign_extended(to_bits(a >> (b % 32)), c % 32); })},

      {"v_cvt_u32_f32", in_each_lane([](float a) { return float_to_u32(a); })},
      {"v_cvt_f32_u32", in_each_lane([](u32 a) { return static_cast<float>(a); })},
      {"v_cvt_f32_i32", in_each_lane([](i32 a) { return static_cast<float>(a); })},
      {"v_mul_f32", in_each_lane([](float a, float b) { return a * b; })},
      {"v_trunc_f32", in_each_lane([](float a) { return std::trunc(a); })},
      {"v_rcp(_iflag)?_f32", in_each_lane([](float a) { return 1 / a; })},
      {"v_((fma|mad)([am]k)?|f?mac)_f32", in_each_lane([](float a, float b, float c) { return std::fma(a, b, c); })},
      {"v_pk_fma_f32", in_each_half(32, [](float a, float b, float c) { return std::fma(a, b, c); })},
      {"v_fmac?_f64", in_each_lane([](double a, double b, double c) { return std::fma(a, b, c); })},
      {"v_add_f16", in_each_lane(kAddHalves)},
      {"v_mul_f16", in_each_lane(kMultiplyHalves)},
      {"v_fmac?_f16", in_each_lane(kFuseHalves)},
      {"v_pk_add_f16", in_each_half(16, kAddHalves)},
      {"v_pk_mul_f16", in_each_half(16, kMultiplyHalves)},
      {"v_pk_fmac?_f16", in_each_half(16, kFuseHalves)},

      {"v_cmpx?_lt_[iu](16|32|64)", compares_lanes(std::less{})},
      {"v_cmpx?_le_[iu](16|32|64)", compares_lanes(std::less_equal{})},
      {"v_cmpx?_gt_[iu](16|32|64)", compares_lanes(std::greater{})},
      {"v_cmpx?_ge_[iu](16|32|64)", compares_lanes(std::greater_equal{})},
      {"v_cmpx?_eq_[iu](16|32|64)", compares_lanes(std::equal_to{})},
      {"v_cmpx?_ne_[iu](16|32|64)", compares_lanes(std::not_equal_to{})},
  };
}

}  // namespace vramwalk::mock_kfd
