#include "probes/session.h"

#include <fmt/core.h>

#include "core/text.h"
#include "probes/catalogue.h"
#include "probes/narrowing.h"
#include "probes/rig/tuning.h"

namespace vramwalk {
namespace {

// Round n is the first round of seed + n - 1, and a test's data does not depend on the tests before it.
u64 seed_for(u64 run_seed, u64 round, std::string_view test) {
  u64 seed = run_seed + round - 1;
  for (const char letter : test) seed = Random(seed).next() + static_cast<unsigned char>(letter);
  return seed;
}

// Says whether the device can do the test. Throws OutOfTime.
bool run_test(Bench& bench, const PlannedTest& test, u64 seed, u64 round, double share) {
  Reporter& reporter = bench.reporter();
  reporter.begin_test(test.name, round, share, test.probe.traffic * static_cast<double>(bench.range().size()));
  if (round == 1) reporter.emit(TestStarted{test.name});
  bench.reseed(seed_for(seed, round, test.name));
  const double start = bench.seconds();
  const auto report_totals = [&](u64 runs) {
    TestFinished totals = reporter.test_totals();
    totals.seconds = bench.seconds() - start;
    totals.runs = runs;
    bench.look_for_spill();
    reporter.show_life();
    reporter.emit(totals);
  };
  try {
    test.probe.run(bench);
    if (test.name != kSelfCheckName) bench.ensure_checked();
  } catch (const Unsupported& lack) {
    reporter.set_in_flight(std::nullopt);
    reporter.emit(TestSkipped{test.name, lack.what()});
    return false;
  } catch (const OutOfTime&) {
    reporter.begin_step("");
    report_totals(0);
    throw;
  }
  report_totals(1);
  return true;
}

// It counts as a step of `first_test`, so that a finding's rerun names a test that covers the same memory.
void choose_shape(Bench& bench, const PlannedTest& self_check, const PlannedTest& first_test, bool always) {
  bench.reporter().begin_test(first_test.name, 1, 0, 0);
  bench.reporter().begin_step("choosing the launch shape");
  const LaunchShape shape = always || falls_short_of_copy(bench) ? find_fastest_shape(bench) : LaunchShape{};
  if (shape == LaunchShape{}) return;
  // The self-check has proved only the default.
  bench.launcher().set_shape(shape);
  bench.reporter().begin_test(self_check.name, 1, 0, 0);
  self_check.probe.run(bench);
}

// Returns the tests that were skipped or dropped.
std::vector<std::string> run_first_round(Bench& bench, std::vector<PlannedTest> tests, const Job& job,
                                         const Suite& suite) {
  const std::optional<double> time_limit = time_limit_of(suite, job.options);
  // Each process must prove its own kernels.
  std::erase_if(tests, [&](const PlannedTest& test) {
    const auto& finished = job.recovery.finished_tests;
    return test.name != kSelfCheckName && std::ranges::find(finished, test.name) != finished.end();
  });
  double traffic = 0;
  for (const PlannedTest& test : tests) traffic += test.probe.traffic;
  std::vector<std::string> left_out;
  std::vector<std::string> dropped;
  for (const PlannedTest& test : tests) {
    if (time_limit && test.name != kSelfCheckName && bench.seconds() + test.probe.idle_seconds >= *time_limit) {
      dropped.push_back(test.name);
      left_out.push_back(test.name);
    } else if (!run_test(bench, test, job.options.seed, 1, test.probe.traffic / traffic)) {
      left_out.push_back(test.name);
    }
    if (test.name == kSelfCheckName && tests.size() > 1 && find_launch_shape(job.options.shape) == nullptr)
      choose_shape(bench, test, tests[1], suite.tunes_shape || job.options.shape == kAutoShape);
  }
  if (!dropped.empty()) bench.report_problem(fmt::format("--duration left no time for {}", joined(dropped)));
  return left_out;
}

// Where no test is marked to repeat, all of them fill the time.
std::vector<PlannedTest> tests_to_repeat(std::vector<PlannedTest> tests, const std::vector<std::string>& left_out) {
  std::erase_if(tests, [&](const PlannedTest& test) {
    return test.name == kSelfCheckName || std::ranges::count(left_out, test.name) > 0;
  });
  if (std::ranges::any_of(tests, &PlannedTest::repeat))
    std::erase_if(tests, [](const PlannedTest& test) { return !test.repeat; });
  return tests;
}

void repeat_until(Bench& bench, const std::vector<PlannedTest>& tests, const Job& job, double duration) {
  bench.stop_at(duration);
  try {
    for (u64 round = std::max<u64>(2, job.recovery.round); !tests.empty(); ++round) {
      for (const PlannedTest& test : tests) {
        if (bench.seconds() >= duration || !run_test(bench, test, job.options.seed, round, 1)) return;
      }
    }
  } catch (const OutOfTime&) {
    return;
  }
}

}  // namespace

void run_suite(Device& device, const Job& job, const Suite& suite, const EventSink& sink, const Objection& objection) {
  const std::vector<PlannedTest> tests = plan_tests(suite, job.options);
  Reporter reporter(sink, objection);
  reporter.begin_step("taking memory");
  Bench bench(device, job, reporter);
  const LaunchShape* const pinned = find_launch_shape(job.options.shape);
  bench.launcher().set_shape(pinned != nullptr && job.device.kind != MemoryKind::host ? *pinned : LaunchShape{});
  bench.limit_phases(longest_phase_of(suite, job.options));
  if (!job.recovery.scout.empty()) {
    reporter.begin_test(kNarrowingName, 1, 0, 0);
    scout(bench, job.recovery.scout);
  }

  const std::vector<std::string> left_out = run_first_round(bench, tests, job, suite);
  repeat_until(bench, tests_to_repeat(tests, left_out), job, duration_of(suite, job.options).value_or(0));
  reporter.show_life();
  reporter.emit(WorkerFinished{});
}

}  // namespace vramwalk
