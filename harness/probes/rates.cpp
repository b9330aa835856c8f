// The rate of each kernel, beside a plain read and the driver's own memset and copy over the same memory.
#include "probes/catalogue.h"
#include "probes/rig/baselines.h"
#include "probes/rig/best_rate.h"
#include "probes/rig/tuning.h"

namespace vramwalk {
namespace {

constexpr int kRepeats = 4;

void measure_rates(Bench& bench) {
  RatesMeasured measured;
  const u64 bytes = total_bytes(bench.pieces());
  const auto measure = [&](const char* name, u64 moved, const std::function<std::vector<double>()>& pass) {
    bench.reporter().begin_step(name);
    std::vector<std::vector<double>> passes(kRepeats);
    std::ranges::generate(passes, pass);
    measured.rates.push_back(best_rate(name, moved, passes));
  };
  Pattern pattern = random_pattern(bench.random());
  const auto kernel = [&](Action action) {
    return [&bench, &pattern, action] {
      const Step pass{action, bench.range(), pattern, action == Action::rewrite ? kAllBits : 0};
      pattern = flipped(pattern, pass.flip);
      return bench.timed_sweep(pass);
    };
  };

  measure("fill", bytes, kernel(Action::fill));
  measure("check", bytes, kernel(Action::check));
  measure("check-and-rewrite", 2 * bytes, kernel(Action::rewrite));
  measure("checksum", bytes, kernel(Action::checksum));
  // As a baseline, the plain read is the best that any shape reaches.
  const LaunchShape in_use = bench.launcher().shape();
  bench.launcher().set_shape(find_fastest_shape(bench, std::array{Action::read}));
  measure("read", bytes, kernel(Action::read));
  bench.launcher().set_shape(in_use);
  measure("driver-copy", bytes, [&] { return driver_copy(bench, bench.range()); });
  measure("driver-memset", bytes, [&] { return driver_memset(bench, bench.range()); });
  bench.reporter().emit(measured);
}

}  // namespace

Probe make_rates(const Settings& /*settings*/) { return {8 * kRepeats, measure_rates}; }

}  // namespace vramwalk
