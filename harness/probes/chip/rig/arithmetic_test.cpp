#include "probes/chip/rig/arithmetic_test.h"

#include <fmt/core.h>

namespace vramwalk {
namespace {

constexpr NumberFormat kFp8{8, 4, 3, 7};
constexpr NumberFormat kFp16{16, 5, 10, 15};
constexpr NumberFormat kBf16{16, 8, 7, 127};
constexpr NumberFormat kTf32{32, 8, 10, 127};
constexpr NumberFormat kFp32{32, 8, 23, 127};
constexpr NumberFormat kFp64{64, 11, 52, 1023};
constexpr NumberFormat kInt8{8};
constexpr NumberFormat kInt32{32};

struct Type {
  std::string_view kernel;
  Operation operation;
};

// Matrix units promise no rounding, so they get two bits of margin. Some keep only 13 bits of a sum of FP8.
constexpr std::string_view kMatrixPrefix = "matrix-";
constexpr auto kTypes = std::to_array<Type>({{"fp32", {kFp32, kFp32, 24}},
                                             {"fp16", {kFp16, kFp16, 11}},
                                             {"fp64", {kFp64, kFp64, 53}},
                                             {"integer", {kInt32, kInt32}},
                                             {"matrix-fp16", {kFp16, kFp32, 22}},
                                             {"matrix-bf16", {kBf16, kFp32, 22}},
                                             {"matrix-tf32", {kTf32, kFp32, 22}},
                                             {"matrix-fp32", {kFp32, kFp32, 22}},
                                             {"matrix-fp64", {kFp64, kFp64, 51}},
                                             {"matrix-fp8", {kFp8, kFp32, 13}},
                                             {"matrix-int8", {kInt8, kInt32}}});

std::vector<std::string> types_of(bool matrix_units) {
  std::vector<std::string> names;
  for (const Type& type : kTypes) {
    if (type.kernel.starts_with(kMatrixPrefix) == matrix_units)
      names.emplace_back(type.kernel.substr(matrix_units ? kMatrixPrefix.size() : 0));
  }
  return names;
}

bool is_matrix(const ChipRun& run) { return run.shape.layout != kernels::Layout::scalar; }

std::string type_of(const std::string& kernel, const ChipRun& run) {
  if (kernel != "heat") return kernel;
  return is_matrix(run) ? "matrix-fp16" : "fp32";
}

// The first launch also loads the kernel. The second shows what a launch costs.
ChipRun run_empty(ChipRunner& runner, const std::string& kernel) {
  runner.run(kernel, {});
  return runner.run(kernel, {});
}

Operation operation_of(ChipRunner& runner, const std::string& type, const kernels::Shape& shape) {
  Operation operation = std::ranges::find(kTypes, type, &Type::kernel)->operation;
  operation.shape = shape;
  operation.lanes = runner.wave_lanes();
  operation.is_of_amd = runner.context().info().vendor == "AMD";
  // CDNA 3 has an FP8 of its own.
  if (type == "matrix-fp8" && runner.context().info().target.starts_with("gfx94")) ++operation.input.bias;
  return operation;
}

bool agree(const WaveResult& one, const WaveResult& other) {
  return one.checked == other.checked && one.sum == other.sum && one.bits == other.bits &&
         one.some_bits == other.some_bits;
}

size_t votes_for(const ChipRun& run, const WaveResult& result) {
  return static_cast<size_t>(
      std::ranges::count_if(run.waves, [&](const Wave& wave) { return agree(wave.result, result); }));
}

// What more than half of the waves got, by Boyer and Moore's vote. One multiprocessor cannot outvote another.
std::optional<WaveResult> majority_of(const ChipRun& run) {
  WaveResult leader{};
  size_t lead = 0;
  for (const Wave& wave : run.waves) {
    if (lead == 0) leader = wave.result;
    lead = agree(wave.result, leader) ? lead + 1 : lead - 1;
  }
  std::set<std::optional<u32>> units;
  std::set<std::optional<u32>> voters;
  for (const Wave& wave : run.waves) {
    units.insert(wave.unit);
    if (agree(wave.result, leader)) voters.insert(wave.unit);
  }
  const bool wins = 2 * votes_for(run, leader) > run.waves.size() && voters.size() >= std::min<size_t>(2, units.size());
  return wins ? std::optional(leader) : std::nullopt;
}

}  // namespace

std::vector<std::string> scalar_types() { return types_of(false); }
std::vector<std::string> matrix_types() { return types_of(true); }

ArithmeticTest::ArithmeticTest(ChipRunner& runner, const std::string& kernel)
    : runner_(runner),
      kernel_(kernel),
      empty_run_(run_empty(runner, kernel)),
      operation_(operation_of(runner, type_of(kernel, empty_run_), empty_run_.shape)),
      errors_(FindingKind::miscalculation, is_matrix(empty_run_) ? parts::kMatrix : type_of(kernel, empty_run_),
              type_of(kernel, empty_run_)) {
  const ChipArguments arguments = exact_arguments(1);
  const WaveResult truth = operation_.exact_result(arguments);
  const auto is_wrong = [&](const ChipRun& run, const Wave& wave) {
    return !agree(wave.result, truth) && votes_for(run, wave.result) == 1;
  };
  judge_exact(runner.run_with_planted_error(kernel, arguments, {}, is_wrong), truth);
}

ChipArguments ArithmeticTest::exact_arguments(u32 rounds) {
  ChipArguments arguments{};
  arguments.seed = runner_.new_seed();
  arguments.rounds = rounds;
  arguments.depth = 1;
  operation_.choose_exact_operands(arguments);
  return arguments;
}

void ArithmeticTest::run_exact(u32 rounds) {
  const ChipArguments arguments = exact_arguments(rounds);
  judge_exact(runner_.run(kernel_, arguments), operation_.exact_result(arguments));
}

void ArithmeticTest::judge_exact(const ChipRun& run, const WaveResult& truth) {
  WaveResult right = truth;
  const WaveResult usual = majority_of(run).value_or(truth);
  if (!agree(usual, truth) && usual.checked == truth.checked && operation_.may_be_inexact()) {
    right = usual;
    runner_.context().emitter().emit(
        Note{"These matrix units round otherwise than the host, so their results were only compared with each other"});
  } else if (!agree(usual, truth) && votes_for(run, usual) == run.waves.size() &&
             runner_.context().info().compute_units > 1) {
    // No defect strikes them all alike.
    throw Unproved(fmt::format("every multiprocessor gets the same {} results, and the host computes others", kernel_));
  }
  errors_.add(run, [&](const WaveResult& result) {
    return agree(result, right) ? std::nullopt
                                : std::optional((result.bits ^ right.bits) | (result.some_bits ^ right.some_bits));
  });
  for (const Wave& wave : run.waves) {
    if (wave.unit && !agree(wave.result, right)) wrong_units_.insert(wave.unit);
  }
}

ChipRun ArithmeticTest::run_wide(ChipArguments arguments, const ChipData& data) {
  arguments.seed = runner_.new_seed();
  operation_.choose_wide_operands(arguments);
  ChipRun run = runner_.run(kernel_, arguments, data);
  // Those that the host has found wrong have no vote, or they could outvote a sound one.
  const ChipRun voters{filtered(run.waves, [&](const Wave& wave) { return !wrong_units_.contains(wave.unit); })};
  if (const auto usual = majority_of(voters.waves.empty() ? run : voters)) {
    // Later instructions have spread an error over the other bits.
    errors_.add(run,
                [&](const WaveResult& result) { return agree(result, *usual) ? std::nullopt : std::optional<u64>(0); });
  } else {
    errors_.add_unplaced();
  }
  return run;
}

std::vector<Finding> try_integers(ProbeContext& context) try {
  constexpr u32 kRounds = 32;
  ChipRunner runner(context);
  ArithmeticTest test(runner, "integer");
  test.run_exact(kRounds);
  return test.errors().take_findings();
} catch (const Unsupported&) {
  return {};
} catch (const Unproved&) {
  return {};
}

double ArithmeticTest::rate_of(const ChipRun& run, u64 steps) const {
  const double operations = operation_.operations_per_round() * static_cast<double>(steps * run.waves.size());
  const double seconds = run.seconds - std::min(empty_run_.seconds, 0.9 * run.seconds);
  return seconds > 0 ? operations / seconds / 1e12 : 0;
}

}  // namespace vramwalk
