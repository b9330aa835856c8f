#include "stand_ins/ptx/arithmetic.h"

#include <bit>
#include <cmath>

#include "stand_ins/ptx/arithmetic_table.h"
#include "stand_ins/ptx/memory_access.h"
#include "support/small_floats.h"

namespace vramwalk::sim::ptx {
namespace {

// Twice as wide as a type of 16 or 32 bits.
template <class T>
using Wide =
    std::conditional_t<sizeof(T) == sizeof(u16), std::conditional_t<std::is_signed_v<T>, i32, u32>, Extended<T>>;

template <class T>
Wide<T> wide_product(T a, T b) {
  return Wide<T>{a} * Wide<T>{b};
}

template <class T>
T shift_left(T value, u32 bits) {
  return bits < kBits<T> ? T(value << bits) : T{0};
}

template <class T>
T shift_right(T value, u32 bits) {
  if (bits < kBits<T>) return T(value >> bits);
  return std::cmp_less(value, 0) ? T(-1) : T{0};
}

// A signed field is extended from its top bit, or from the value's if it reaches beyond that.
template <class T>
T extract_field(T value, u8 start, u8 length) {
  if (length == 0) return 0;
  const u32 bits_above = kBits<T> - std::min(u32{start} + length, kBits<T>);
  return shift_right(shift_left(value, bits_above), bits_above + start);
}

template <class T>
T insert_field(T field, T value, u8 start, u8 length) {
  const T mask = shift_left(T(shift_left(T{1}, length) - 1), start);
  return T((value & ~mask) | (shift_left(field, start) & mask));
}

u64 concatenated(u32 low, u32 high) { return (u64{high} << kBits<u32>) | low; }

// A double loses nothing of the sum that could change how it is rounded.
u32 fused_f16(u32 a, u32 b, u32 c) { return to_f16((double{from_f16(a)} * from_f16(b)) + from_f16(c)); }

void add_integer_arithmetic(ArithmeticTable& table) {
  table.add_signless("add", []<class T>(T a, T b) { return T(a + b); });
  table.add_signless("sub", []<class T>(T a, T b) { return T(a - b); });
  table.add_signless("neg", []<class T>(T a) { return T(0 - a); });
  table.add_signless("mul.lo", []<class T>(T a, T b) { return T(u64{a} * b); });
  table.add_signless("mad.lo", []<class T>(T a, T b, T c) { return T((u64{a} * b) + c); });
  table.add_typed<u16, u32, i16, i32>("mul.hi", []<class T>(T a, T b) { return T(wide_product(a, b) >> kBits<T>); });
  table.add_typed<u16, u32, i16, i32>("mul.wide", []<class T>(T a, T b) { return wide_product(a, b); });
  table.add_typed<u16, u32>("mad.wide", []<class T>(T a, T b, Wide<T> c) { return wide_product(a, b) + c; });
  // PTX leaves the result of a division by zero open.
  table.add_typed<u16, u32, u64>("div", []<class T>(T a, T b) { return T(b == 0 ? kJunk : a / b); });
  table.add_typed<u16, u32, u64>("rem", []<class T>(T a, T b) { return T(b == 0 ? kJunk : a % b); });
  table.add_integer("min", []<class T>(T a, T b) { return std::min(a, b); });
  table.add_integer("max", []<class T>(T a, T b) { return std::max(a, b); });
}

void add_bit_operations(ArithmeticTable& table) {
  table.add_bitwise("mov", []<class T>(T a) { return a; });
  table.add_bitwise("selp", []<class T>(T a, T b, u32 predicate) { return (predicate & 1U) != 0 ? a : b; });
  table.add_bitwise("and", []<class T>(T a, T b) { return T(a & b); });
  table.add_bitwise("or", []<class T>(T a, T b) { return T(a | b); });
  table.add_bitwise("xor", []<class T>(T a, T b) { return T(a ^ b); });
  table.add_bitwise("not", []<class T>(T a) { return T(~a); });
  table.add("popc.b32", [](u32 a) { return u32(std::popcount(a)); });
  table.add("clz.b32", [](u32 a) { return u32(std::countl_zero(a)); });
  table.add_signless("shl", []<class T>(T a, u32 bits) { return shift_left(a, bits); });
  table.add_integer("shr", []<class T>(T a, u32 bits) { return shift_right(a, bits); });
  table.add("shf.l.wrap.b32", [](u32 a, u32 b, u32 bits) { return u32(concatenated(a, b) << (bits % 32) >> 32); });
  table.add("shf.r.wrap.b32", [](u32 a, u32 b, u32 bits) { return u32(concatenated(a, b) >> (bits % 32)); });
  table.add_typed<u32, u64, i32, i64>("bfe", []<class T>(T a, u8 at, u8 bits) { return extract_field(a, at, bits); });
  table.add_typed<u32, u64>("bfi", []<class T>(T a, T b, u8 at, u8 bits) { return insert_field(a, b, at, bits); });
}

void add_comparisons(ArithmeticTable& table) {
  table.add_signless("setp.eq", []<class T>(T a, T b) { return u32{a == b}; });
  table.add_signless("setp.ne", []<class T>(T a, T b) { return u32{a != b}; });
  table.add_integer("setp.lt", []<class T>(T a, T b) { return u32{a < b}; });
  table.add_integer("setp.le", []<class T>(T a, T b) { return u32{a <= b}; });
  table.add_integer("setp.gt", []<class T>(T a, T b) { return u32{a > b}; });
  table.add_integer("setp.ge", []<class T>(T a, T b) { return u32{a >= b}; });
}

void add_float_arithmetic(ArithmeticTable& table) {
  for (const std::string suffix : {".f32", ".rn.f32"}) {
    table.add("add" + suffix, [](float a, float b) { return a + b; });
    table.add("sub" + suffix, [](float a, float b) { return a - b; });
    table.add("mul" + suffix, [](float a, float b) { return a * b; });
  }
  table.add("neg.f32", [](float a) { return -a; });
  table.add("fma.rn.f32", [](float a, float b, float c) { return std::fma(a, b, c); });
  table.add("fma.rn.f64", [](double a, double b, double c) { return std::fma(a, b, c); });
  table.add("fma.rn.f16x2",
            [](u32 a, u32 b, u32 c) { return fused_f16(a, b, c) | (fused_f16(a >> 16U, b >> 16U, c >> 16U) << 16U); });
}

template <class To>
void add_conversions_to(ArithmeticTable& table, const std::string& name) {
  table.add_integer(name, []<class From>(From a) { return Extended<To>{To(a)}; });
}

void add_conversions(ArithmeticTable& table) {
  add_conversions_to<u16>(table, "cvt.u16");
  add_conversions_to<u32>(table, "cvt.u32");
  add_conversions_to<u64>(table, "cvt.u64");
  add_conversions_to<i32>(table, "cvt.s32");
  add_conversions_to<i64>(table, "cvt.s64");
  table.add_typed<u16, u32, i16, i32>("cvt.rn.f32", []<class T>(T a) { return static_cast<float>(a); });

  table.add("cvta.global.u64", [](u64 address) { return address; });
  table.add("cvta.shared.u64", [](u64 address) { return address + window_of(Space::shared); });
  table.add("cvta.local.u64", [](u64 address) { return address + window_of(Space::local); });
  table.add("cvta.param.u64", [](u64 address) { return address + window_of(Space::parameter); });
  table.add("cvta.to.global.u64", [](u64 address) { return address; });
  table.add("cvta.to.shared.u64", [](u64 address) { return address - window_of(Space::shared); });
  table.add("cvta.to.local.u64", [](u64 address) { return address - window_of(Space::local); });
}

ArithmeticTable make_table() {
  ArithmeticTable table;
  add_integer_arithmetic(table);
  add_bit_operations(table);
  add_comparisons(table);
  add_float_arithmetic(table);
  add_conversions(table);
  return table;
}

}  // namespace

std::optional<Operation> arithmetic_operation(std::string_view opcode) {
  static const ArithmeticTable table = make_table();
  return table.find(opcode);
}

}  // namespace vramwalk::sim::ptx
