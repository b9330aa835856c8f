#pragma once

#include "probes/chip/rig/exact_results.h"
#include "probes/chip/rig/unit_errors.h"

namespace vramwalk {

// The types of number that the ordinary and the matrix units compute in.
std::vector<std::string> scalar_types();
std::vector<std::string> matrix_types();

// The test of one instruction. Its operands are made in registers, so an error is the multiprocessor's own.
class ArithmeticTest {
 public:
  // `kernel` is a scalar type, "matrix-" and a matrix type, or "heat". It is proved here, so this throws as ChipRunner
  // does.
  ArithmeticTest(ChipRunner& runner, const std::string& kernel);

  // One instruction for each result, which the host computes too. This is what names the wrong bits.
  void run_exact(u32 rounds);

  // Long chains of instructions on wide operands, whose rounding the makers leave open. The waves vote on the result.
  // `arguments` has the rounds and the depth, and describes any data.
  ChipRun run_wide(ChipArguments arguments, const ChipData& data = {});

  // Of such a run, in TFLOP/s or TOP/s, without the cost of the launch.
  [[nodiscard]] double rate_of(const ChipRun& run, u64 steps) const;
  [[nodiscard]] const char* rate_unit() const { return operation_.input.is_integer() ? "TOP/s" : "TFLOP/s"; }

  UnitErrors& errors() { return errors_; }

 private:
  ChipArguments exact_arguments(u32 rounds);
  void judge_exact(const ChipRun& run, const WaveResult& truth);

  ChipRunner& runner_;
  std::string kernel_;
  ChipRun empty_run_;
  Operation operation_;
  UnitErrors errors_;
  std::set<std::optional<u32>> wrong_units_;
};

// A short test of the arithmetic that the memory's kernels use, to explain other trouble. It finds nothing where it
// cannot be done or proved.
std::vector<Finding> try_integers(ProbeContext& context);

}  // namespace vramwalk
