// Makes instructions of functions that compute one lane. A function's signature gives the types of the operands.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "stand_ins/ptx/kernel.h"

namespace vramwalk::sim::ptx {

class ArithmeticTable {
 public:
  template <class Function>
  void add(const std::string& opcode, Function /*unused*/) {
    operations_[opcode] = operation_of<Function>(&Function::operator());
  }

  // The rest take a template, and add `name` with the suffix of each type: min.s32, min.u64 and so on.
  template <class... Types, class Function>
  void add_typed(const std::string& name, Function /*unused*/) {
    (add_suffixed(name, std::is_signed_v<Types> ? "s" : "ub", kBits<Types>, instance<Function, Types>()), ...);
  }

  template <class Function>
  void add_integer(const std::string& name, Function function) {
    add_typed<u16, u32, u64, i16, i32, i64>(name, function);
  }

  // Where the sign makes no difference, signed types are computed as unsigned, for which overflow is defined.
  template <class Function>
  void add_signless(const std::string& name, Function /*unused*/) {
    add_suffixed(name, "sub", kBits<u16>, instance<Function, u16>());
    add_suffixed(name, "sub", kBits<u32>, instance<Function, u32>());
    add_suffixed(name, "sub", kBits<u64>, instance<Function, u64>());
  }

  // Where only the bits matter, floats and predicates are words like any other.
  template <class Function>
  void add_bitwise(const std::string& name, Function function) {
    add_signless(name, function);
    operations_[name + ".f32"] = operations_[name + ".pred"] = instance<Function, u32>();
  }

  [[nodiscard]] std::optional<Operation> find(std::string_view opcode) const {
    const auto found = operations_.find(opcode);
    return found == operations_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  // Kept out of line: one copy for each type is enough.
  template <class Result>
  [[gnu::noinline]] static void write(Register& to, const std::array<Result, kWarpLanes>& results, LaneMask lanes) {
    if (lanes == kAllLanes) {
      for (u32 lane = 0; lane < kWarpLanes; ++lane) to.set(lane, results[lane]);
    } else {
      for_each_lane(lanes, [&](u32 lane) { to.set(lane, results[lane]); });
    }
  }

  // Inactive lanes are computed too, so that the loop vectorizes. A function must therefore accept any input.
  template <class Function, class Result, class... Inputs>
  static void compute(const Instruction& instruction, const Warp& warp, LaneMask lanes) {
    std::array<Result, kWarpLanes> results;
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      const std::array<const Register*, sizeof...(Inputs)> inputs{&warp[instruction.operands[1 + kIndex]]...};
      for (u32 lane = 0; lane < kWarpLanes; ++lane) {
        results[lane] = Function()(inputs[kIndex]->template get<Inputs>(lane)...);
      }
    }(std::index_sequence_for<Inputs...>());
    write(warp[instruction.operands[0]], results, lanes);
  }

  template <class Function, class Result, class... Inputs>
  static Operation operation_of(Result (Function::* /*signature*/)(Inputs...) const) {
    return {.handler = compute<Function, Result, Inputs...>, .results = 1, .inputs = sizeof...(Inputs)};
  }

  template <class Function, class Type>
  static Operation instance() {
    return operation_of<Function>(&Function::template operator()<Type>);
  }

  [[gnu::noinline]] void add_suffixed(const std::string& name, std::string_view kinds, u32 bits, Operation operation) {
    for (const char kind : kinds) operations_[name + '.' + kind + std::to_string(bits)] = operation;
  }

  std::map<std::string, Operation, std::less<>> operations_;
};

}  // namespace vramwalk::sim::ptx
