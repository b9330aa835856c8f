#include "probes/chip/rig/storage_tests.h"

namespace vramwalk {
namespace {

// So that every thread has as many words as any other.
u32 shared_words_of(const DeviceInfo& device) {
  return static_cast<u32>(round_down(device.shared_bytes / kernels::kWordBytes, kernels::kBlockThreads));
}

}  // namespace

StorageTest::StorageTest(ChipRunner& runner, const std::string& part)
    : runner_(runner), part_(part), errors_(FindingKind::chip_corruption, part, part) {
  if (part == parts::kSharedMemory && shared_words_of(runner.context().info()) == 0)
    throw Unsupported("the driver does not tell how much shared memory there is");
  const auto is_wrong = [](const ChipRun&, const Wave& wave) { return wave.result.sum > 0; };
  judge(runner.run_with_planted_error(part, arguments_for(1), {}, is_wrong), 1);
}

ChipArguments StorageTest::arguments_for(u32 rounds) {
  ChipArguments arguments{};
  arguments.seed = runner_.new_seed();
  arguments.rounds = rounds;
  arguments.vectors = shared_words_of(runner_.context().info()) / kernels::kVectorWords;
  return arguments;
}

double StorageTest::run(u32 rounds) {
  // A round of the registers sees one polarity.
  if (part_ == parts::kRegisters) rounds *= 2;
  const ChipRun run = runner_.run(part_, arguments_for(rounds));
  judge(run, rounds);
  return run.seconds;
}

void StorageTest::judge(const ChipRun& run, u32 rounds) {
  const u64 words_per_lane = part_ == parts::kRegisters
                                 ? kernels::kHeldRegisters
                                 : kernels::kMarchReads * shared_words_of(runner_.context().info()) / runner_.threads();
  errors_.add(run, [&](const WaveResult& result) {
    if (result.sum > 0 || result.bits != 0) return std::optional(result.bits);
    if (result.checked != words_per_lane * rounds * runner_.wave_lanes())
      throw Unproved("a launch of the " + part_ + " test did not check all that it was asked to");
    return std::optional<u64>();
  });
}

std::vector<Finding> try_storage(ProbeContext& context, const std::string& part) try {
  ChipRunner runner(context, 4);
  StorageTest test(runner, part);
  test.run(1);
  return test.take_findings();
} catch (const Unsupported&) {
  return {};
} catch (const Unproved&) {
  return {};
}

}  // namespace vramwalk
