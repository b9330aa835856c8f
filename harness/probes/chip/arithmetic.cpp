// The ordinary and the matrix units of every multiprocessor, in each type of number.
#include "base/text.h"
#include "probes/catalogue.h"
#include "probes/chip/rig/arithmetic_test.h"

namespace vramwalk {
namespace {

// Throws Unsupported where the target has no such kernel.
void test_type(ProbeContext& context, const std::string& kernel, double seconds) {
  // Deeper chains would round away the errors of their first instructions.
  constexpr u32 kMostDepth = 64;
  constexpr u32 kMostExactRounds = 32;
  context.emitter().begin_step(kernel);
  ChipRunner runner(context);
  ArithmeticTest test(runner, kernel);
  std::map<u32, std::vector<double>> rates;  // by the work in a launch
  const auto step = [&](u32 work) {
    test.run_exact(std::min(work, kMostExactRounds));
    const u32 steps = 4 * work;
    ChipArguments arguments{};
    arguments.depth = std::min(steps, kMostDepth);
    arguments.rounds = steps / arguments.depth;
    const ChipRun run = test.run_wide(arguments);
    rates[work].push_back(test.rate_of(run, steps));
    return run.seconds;
  };
  runner.repeat(seconds, step, [&] { return test.errors().lacks_bits(); });
  runner.report(test.errors().take_findings());
  Measurement rate = median_of(kernel, rates.rbegin()->second);
  rate.unit = test.rate_unit();
  context.emitter().emit(Measured{{rate}});
}

void test_matrix_units(ProbeContext& context, const std::vector<std::string>& types, double seconds) {
  std::vector<std::string> lacking;
  for (const std::string& type : types) {
    try {
      test_type(context, "matrix-" + type, seconds);
    } catch (const Unsupported&) {
      context.emitter().set_in_flight(std::nullopt);
      lacking.push_back(type);
    }
  }
  if (lacking.empty()) return;
  const std::string reason = fmt::format("vramwalk has no such matrix instruction for {} with this driver",
                                         context.info().is_cuda_or_hip() ? context.info().target : "this card");
  if (lacking == types) throw Unsupported(reason);
  context.emitter().emit(Note{fmt::format("The matrix test skipped {}: {}", joined(lacking), reason)});
}

}  // namespace

Probe make_arithmetic(const Settings& settings) {
  const std::string type = settings.choice("type", scalar_types());
  const double time = read_length(settings);
  return {1, [type, time](ProbeContext& context) { test_type(context, type, time); }, time, {checks::kArithmetic}};
}

Probe make_matrix(const Settings& settings) {
  std::vector<std::string> choices{"all"};
  extend(choices, matrix_types());
  const std::string type = settings.choice("type", choices);
  const std::vector<std::string> types = type == "all" ? matrix_types() : std::vector{type};
  const double time = read_length(settings);
  return {static_cast<double>(types.size()),
          [types, time](ProbeContext& context) { test_matrix_units(context, types, time); },
          time * static_cast<double>(types.size())};
}

}  // namespace vramwalk
