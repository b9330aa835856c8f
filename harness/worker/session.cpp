#include "worker/session.h"

#include "base/text.h"
#include "probes/chip/rig/storage_tests.h"
#include "probes/links/host_link.h"
#include "probes/memory/fault_search.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/reallocation.h"
#include "probes/memory/rig/tuning.h"

namespace vramwalk {
namespace {

// Round n is the first round of seed + n - 1, and a test's data does not depend on the tests before it.
u64 seed_for(u64 run_seed, u64 round, std::string_view test) {
  u64 seed = run_seed + round - 1;
  for (const char letter : test) seed = Random(seed).next() + static_cast<unsigned char>(letter);
  return seed;
}

// Where no test is marked to repeat, all of them fill the time.
std::vector<PlannedTest> tests_to_repeat(std::vector<PlannedTest> tests, const std::vector<std::string>& left_out) {
  std::erase_if(tests,
                [&](const PlannedTest& test) { return test.name == kSelfCheckName || includes(left_out, test.name); });
  return std::ranges::any_of(tests, &PlannedTest::repeat) ? filtered(tests, &PlannedTest::repeat) : tests;
}

bool uses_memory_kernels(const PlannedTest& test) { return test.needs.kernels == nullptr; }

class Session {
 public:
  Session(ProbeContext context, const Job& job, const Suite& suite, Device* twin)
      : context_(context), job_(job), suite_(suite), twin_(twin) {}

  void run(std::vector<PlannedTest> tests) try {
    std::erase_if(tests, [&](const PlannedTest& test) { return includes(job_.left_to_others, test.name); });
    // Kernels take device memory, of which there is none left once the arena is taken.
    for (const PlannedTest& test : tests) load_kernels(test);
    if (std::ranges::any_of(tests, &PlannedTest::tests_memory)) {
      take_memory(tests);
    } else if (job_.device.backend == "vulkan" ||
               (!is_overridden(job_) && std::ranges::any_of(tests, uses_memory_kernels))) {
      CounterBuffer::as_first_work(context_.device());  // which tells a driver that runs nothing from a bad card
    }
    context_.clock().start_at(job_.recovery.elapsed_seconds);
    emitter().keep_samples(job_.options.kept_samples);
    context_.clock().limit_phases(longest_phase_of(suite_, job_.options));
    if (memory_ && !job_.recovery.fault_search.empty()) search_for_fault(*memory_, job_.recovery.fault_search);
    const std::vector<std::string> left_out = run_first_round(tests);
    repeat_until(tests_to_repeat(tests, left_out),
                 duration_of(suite_, job_.options).value_or(job_.options.until_stopped ? kMaxSeconds : 0));
    emitter().heartbeat();
    emitter().emit(WorkerFinished{});
  } catch (const Unproved& unproved) {
    emitter().report_problem(unproved.what());
    look_for_broken_part();
    throw;
  }

 private:
  ProgressEmitter& emitter() { return context_.emitter(); }

  Device& memory_device() { return twin_ != nullptr ? *twin_ : context_.device(); }

  // Only one API has the card at a time. A CUDA context holds the memory's clock down for as long as it exists, and
  // needs room that the arena has taken.
  void use_twin(bool is_wanted) {
    if (twin_ == nullptr || std::exchange(is_on_twin_, is_wanted) == is_wanted) return;
    emitter().set_on_twin(is_wanted);
    if (is_wanted) {
      context_.device().close_context();
      if (memory_) hold_arena(*memory_);
    } else {
      if (memory_) release_arena(*memory_);
      context_.device().open_context();
    }
  }

  // A kernel's counts pass through its registers, its shared memory and the link to the host.
  void look_for_broken_part() {
    memory_.reset();
    use_twin(false);
    emitter().begin_step("looking for a broken part");
    for (const char* part : {parts::kSharedMemory, parts::kRegisters})
      emitter().report_all(try_storage(context_, part));
    emitter().report_all(try_host_link(context_));
  }

  void load_kernels(const PlannedTest& test) {
    if (test.needs.kernels == nullptr) return;
    try {
      (test.tests_memory() ? memory_device() : context_.device()).load(test.needs.kernels);
      for (const auto& peer : context_.peers()) peer->load(test.needs.kernels);
    } catch (const Unsupported& lack) {
      if (!test.needs.can_do_without) lacks_[test.name] = lack.what();
    }
  }

  void take_memory(const std::vector<PlannedTest>& tests) {
    emitter().begin_step("taking memory");
    const auto pinned = job_.device.kind == MemoryKind::host ? std::nullopt : find_shapes(job_.options.shape);
    const bool needs_all = std::ranges::any_of(tests, [](const PlannedTest& test) {
      return test.tests_memory() && test.name != kSelfCheckName && !test.needs.samples_host_memory;
    });
    const bool takes_sample = !needs_all && tests.size() > 1;
    use_twin(true);
    Job job = job_;
    if (twin_ != nullptr) job.device = twin_->info();
    memory_
        .emplace(ProbeContext(memory_device(), emitter(), context_.random(), context_.peers()), job,
                 takes_sample ? sample_bytes_of(job_.device) : kMaxSize)
        .launcher()
        .set_shapes(pinned.value_or(ShapeChoice{}));
  }

  void run_probe(const PlannedTest& test) {
    if (lacks_.contains(test.name)) throw Unsupported(lacks_.at(test.name));
    if (test.needs.peers && context_.peers().empty()) throw Unsupported("it needs a second card");
    use_twin(test.tests_memory());
    if (!memory_ || !test.tests_memory()) {
      try {
        test.probe.run.on_device(context_);
      } catch (const NoRoom&) {
        if (!memory_ || twin_ != nullptr) throw;
        without_arena(*memory_, [&] { test.probe.run.on_device(context_); });
      }
      return;
    }
    memory_->launcher().set_batch_seconds(Launcher::kUsualBatchSeconds);
    if (test.needs.reallocates) ensure_checked(*memory_);
    test.probe.run.on_memory(*memory_);
    if (test.needs.reallocates) hold_arena(*memory_);
    if (test.name != kSelfCheckName) ensure_checked(*memory_);
  }

  // Says whether the device can do the test. Throws OutOfTime.
  bool run_test(const PlannedTest& test, u64 round, double share) {
    const double bytes = memory_ ? test.probe.traffic * static_cast<double>(memory_->range().size()) : 0;
    emitter().begin_test(test.name, round, {share, bytes, context_.clock().phase_seconds(test.probe.idle_seconds)});
    if (round == 1) emitter().emit(TestStarted{test.name});
    context_.random() = Random(seed_for(job_.options.seed, round, test.name));
    const double start = context_.clock().seconds();
    const auto report_totals = [&](u64 runs) {
      TestFinished totals = emitter().test_totals();
      totals.seconds = context_.clock().seconds() - start;
      totals.runs = runs;
      if (memory_) emitter().count_spilled(memory_->spilled_bytes());
      emitter().heartbeat();
      emitter().emit(totals);
    };
    try {
      run_probe(test);
    } catch (const Unsupported& lack) {
      emitter().set_in_flight(std::nullopt);
      emitter().emit(TestSkipped{test.name, lack.what()});
      return false;
    } catch (const OutOfTime&) {
      emitter().begin_step("");
      report_totals(0);
      throw;
    }
    report_totals(1);
    return true;
  }

  // It counts as a step of `first_test`, so that a finding's rerun names a test that covers the same memory.
  void choose_shape(MemoryContext& memory, const PlannedTest& self_check, const PlannedTest& first_test) {
    emitter().begin_test(first_test.name, 1);
    emitter().begin_step("choosing the launch shape");
    const bool always = suite_.tunes_shape || job_.options.shape == kAutoShape;
    const ShapeChoice shapes = always || needs_tuning(memory) ? find_fastest_shapes(memory) : ShapeChoice{};
    if (shapes == ShapeChoice{}) return;
    // The self-check has proved only the default.
    memory.launcher().set_shapes(shapes);
    emitter().begin_test(self_check.name, 1);
    run_probe(self_check);
  }

  // Returns the tests that were skipped or dropped.
  std::vector<std::string> run_first_round(std::vector<PlannedTest> tests) {
    const std::optional<double> time_limit = time_limit_of(suite_, job_.options);
    // Each process must prove its own kernels.
    std::erase_if(tests, [&](const PlannedTest& test) {
      return test.name != kSelfCheckName && includes(job_.recovery.finished_tests, test.name);
    });
    const double traffic = sum_of(tests, [](const PlannedTest& test) { return test.probe.traffic; });

    std::vector<std::string> left_out;
    std::vector<std::string> dropped;
    for (const PlannedTest& test : tests) {
      const bool is_self_check = test.name == kSelfCheckName;
      if (time_limit && !is_self_check && context_.clock().seconds() + test.probe.idle_seconds >= *time_limit) {
        dropped.push_back(test.name);
        left_out.push_back(test.name);
      } else if (!run_test(test, 1, traffic > 0 ? test.probe.traffic / traffic : 0)) {
        left_out.push_back(test.name);
      }
      if (!is_self_check || !memory_ || find_shapes(job_.options.shape)) continue;
      const auto first = std::ranges::find_if(tests.begin() + 1, tests.end(), &PlannedTest::tests_memory);
      if (first != tests.end()) choose_shape(*memory_, test, *first);
    }
    if (!dropped.empty()) emitter().report_problem(fmt::format("--duration left no time for {}", joined(dropped)));
    return left_out;
  }

  void repeat_until(const std::vector<PlannedTest>& tests, double duration) {
    context_.clock().stop_at(duration);
    try {
      for (u64 round = std::max<u64>(2, job_.recovery.round); !tests.empty(); ++round) {
        for (const PlannedTest& test : tests) {
          if (context_.clock().seconds() >= duration || !run_test(test, round, 1)) return;
        }
      }
    } catch (const OutOfTime&) {
      return;
    }
  }

  ProbeContext context_;
  const Job& job_;
  const Suite& suite_;
  Device* twin_;
  bool is_on_twin_ = false;
  std::optional<MemoryContext> memory_;
  std::map<std::string, std::string> lacks_;  // why a test's kernels are missing, by its name
};

}  // namespace

void run_tests(ProbeContext context, const std::vector<PlannedTest>& tests, const Job& job, const Suite& suite,
               Device* memory_twin) {
  Session(context, job, suite, memory_twin).run(tests);
}

}  // namespace vramwalk
