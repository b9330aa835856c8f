// The shared memory and the registers of every multiprocessor, and the way that its loads take through the caches.
#include "probes/catalogue.h"
#include "probes/chip/rig/load_experiment.h"
#include "probes/chip/rig/storage_tests.h"
#include "probes/memory/rig/host_pattern.h"

namespace vramwalk {
namespace {

Probe make_storage_test(const Settings& settings, const char* part, u32 blocks_per_unit) {
  const double time = read_length(settings);
  return {1,
          [=](ProbeContext& context) {
            ChipRunner runner(context, blocks_per_unit);
            StorageTest test(runner, part);
            runner.repeat(time, [&](u32 work) { return test.run(work); });
            runner.report(test.take_findings());
          },
          time,
          {checks::kChip}};
}

void test_loads(ProbeContext& context, double seconds) {
  constexpr u64 kBytes = kMiB;
  // It stays in any L1 cache, which the whole buffer overflows.
  constexpr u64 kSmallBytes = 16 * kKiB;
  ChipRunner runner(context);
  const Buffer buffer = context.device().allocate(kBytes);
  if (!buffer) throw NoRoom("the card has no memory left for the loads test; close the programs that use it");

  PatternedData memory{{buffer.at(0)}, {0, kBytes}};
  const auto store = [&](const Pattern& pattern) {
    ChipArguments arguments{};
    arguments.pattern = memory.pattern = pattern;
    arguments.vectors = kBytes / kernels::kVectorBytes;
    runner.run("stores", arguments, memory.data);
  };
  LoadExperiment experiment(runner);
  store(random_pattern(context.random()));
  experiment.prove(memory);
  bool inverts = false;
  const auto step = [&](u32 work) {
    store(std::exchange(inverts, !inverts) ? flipped(memory.pattern) : random_pattern(context.random()));
    PatternedData small = memory;
    small.range.end = kSmallBytes;
    experiment.read(small, 0, work * kSmallBytes);
    return experiment.read(memory, context.random().below(kBytes), 4 * kSmallBytes * work);
  };
  runner.repeat(seconds, step, [&] { return experiment.is_undecided(); });
  runner.report(experiment.findings());
}

}  // namespace

// Enough blocks to fill a multiprocessor, where one block cannot have all of the part.
Probe make_shared_memory(const Settings& settings) { return make_storage_test(settings, parts::kSharedMemory, 2); }
Probe make_registers(const Settings& settings) { return make_storage_test(settings, parts::kRegisters, 4); }

Probe make_loads(const Settings& settings) {
  const double time = read_length(settings);
  return {1, [time](ProbeContext& context) { test_loads(context, time); }, time};
}

}  // namespace vramwalk
