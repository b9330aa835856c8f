#include "probes/session.h"

#include "probes/catalogue.h"
#include "probes/rig/bench.h"

namespace vramwalk {
namespace {

// Round n is the first round of seed + n - 1, and a test's data does not depend on the tests before it.
u64 seed_for(u64 run_seed, u64 round, std::string_view test) {
  u64 seed = run_seed + round - 1;
  for (const char letter : test) seed = Random(seed).next() + static_cast<unsigned char>(letter);
  return seed;
}

void run_round(Bench& bench, std::span<const PlannedTest> tests, u64 seed, u64 round) {
  double traffic = 0;
  for (const PlannedTest& test : tests) traffic += test.probe.traffic;
  Reporter& reporter = bench.reporter();
  for (const PlannedTest& test : tests) {
    reporter.begin_test(test.name, round, test.probe.traffic / traffic,
                        test.probe.traffic * static_cast<double>(bench.range().size()));
    if (round == 1) reporter.emit(TestStarted{test.name});
    bench.reseed(seed_for(seed, round, test.name));
    const Stopwatch watch;
    test.probe.run(bench);
    TestFinished totals = reporter.test_totals();
    totals.seconds = watch.seconds();
    if (round == 1) reporter.emit(totals);
  }
}

}  // namespace

void run_suite(Device& device, const Job& job, const Suite& suite, const EventSink& sink) {
  const std::vector<PlannedTest> tests = plan_tests(suite);
  Reporter reporter(sink);
  reporter.begin_step("taking memory");
  Bench bench(device, job, reporter);

  run_round(bench, tests, job.options.seed, 1);
  const double duration = job.options.duration.value_or(0);
  bench.stop_at(duration);
  try {
    for (u64 round = 2; bench.seconds() < duration; ++round)
      run_round(bench, std::span(tests).subspan(1), job.options.seed, round);
  } catch (const OutOfTime&) {
    reporter.begin_step("");
  }
  reporter.show_life();
  reporter.emit(WorkerFinished{});
}

}  // namespace vramwalk
