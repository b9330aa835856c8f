// The machine code of the streaming kernels for CUDA and HIP, on the way that right data takes through their loops.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "codegen/images.h"
#include "kernels/constants.h"

namespace vramwalk {
namespace {

// What one multiprocessor holds: an SM, a compute unit, or on RDNA a pair of them.
struct RegisterFile {
  u64 lanes;      // of its four schedulers together
  u64 registers;  // of one lane
  u64 granule;    // in which a thread gets them
  u64 waves;      // the most on one scheduler
};

RegisterFile register_file_of(const Build& build) {
  const auto is_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return build.card.starts_with(prefix); });
  };
  if (is_any({"sm_75"})) return {128, 512, 8, 8};
  if (is_any({"sm_86", "sm_87", "sm_88", "sm_89", "sm_11", "sm_12"})) return {128, 512, 8, 12};
  if (is_any({"sm_"})) return {128, 512, 8, 16};
  if (is_any({"gfx90a", "gfx94", "gfx95"})) return {256, 512, 8, 8};
  if (is_any({"gfx8", "gfx9"})) return {256, 256, 4, 10};
  if (is_any({"gfx101"})) return {128, 1024, 8, 20};
  if (is_any({"gfx1100", "gfx1101", "gfx1151", "gfx120"})) return {128, 1536, 24, 16};
  return {128, 1024, 16, 16};
}

// Shared memory is no limit: a block takes under 7 KiB.
u64 bytes_in_flight(const Build& build, const Listing& kernel, u64 loads) {
  const RegisterFile file = register_file_of(build);
  const u64 waves = std::min(file.waves, file.registers / round_up(kernel.registers, file.granule));
  return round_down(waves * file.lanes, kernels::kBlockThreads) * loads * kernels::kVectorBytes;
}

class HotLoop : public ::testing::TestWithParam<Build> {
 protected:
  static void check_kernel(const Listing& kernel, const std::string& name, size_t loads, size_t stores) {
    const size_t words_per_round = kernels::kVectorWords * std::max(loads, stores);
    // Before Volta a product takes three instructions, and a quarter of the bytes in flight would be plenty.
    const bool is_old = !GetParam().is_amd() && GetParam().capability() < 70;
    // For gfx1153, Clang 22 makes two moves of each shift by 16 bits.
    const size_t usual_limit = GetParam().card == "gfx1153" ? 11 : 10;
    size_t longest = 0;
    for (const Loop& loop : streaming_loops(kernel, loads, stores)) {
      longest = std::max(longest, loop.size());
      EXPECT_GE(loads_in_flight(kernel, loop), is_old ? loads / 2 : loads) << name;
      for (const size_t step : loop) {
        const Instruction& each = kernel.code[step];
        EXPECT_TRUE(each.is_wide() || !(each.is_load() || each.is_store())) << name << ": " << each.text;
      }
    }
    fmt::print("Hot loop: {} {} {:.1f} instructions a word, {} registers, {} KiB in flight\n", GetParam().name(), name,
               ratio(longest, words_per_round), kernel.registers, bytes_in_flight(GetParam(), kernel, loads) / kKiB);
    EXPECT_GT(longest, 0) << name << " has no loop of so many wide accesses";
    EXPECT_LE(longest, (is_old ? 20 : usual_limit) * words_per_round) << name;
  }
};

TEST_P(HotLoop, IsWideDeepAndShort) {
  const Build& build = GetParam();
  const auto image = disassemble("memory", build);
  if (image.empty()) GTEST_SKIP() << "there is no disassembler";
  for (const auto& [name, kernel] : image) {
    ASSERT_GT(kernel.registers, 0) << name;
    for (const Instruction& each : kernel.code) EXPECT_FALSE(each.is_spill()) << name << ": " << each.text;
  }
  for (const auto& [name, loads, stores] : {std::tuple{"fill", 0U, 4U},
                                            {"fill_and_sum", 0U, 4U},
                                            {"check", 4U, 0U},
                                            {"rewrite", 4U, 4U},
                                            {"checksum", 4U, 0U},
                                            {"copy", 4U, 4U},
                                            {"read", 4U, 0U}}) {
    const std::string deep = fmt::format("{}_8", name);
    check_kernel(image.at(name), name, loads, stores);
    check_kernel(image.at(deep), deep, size_t{2} * loads, size_t{2} * stores);
  }
  check_kernel(image.at("reread"), "reread", kernels::kLoadsInFlight, 0);
  for (const char* name : {"check_8", "rewrite_8", "checksum_8"})
    EXPECT_GE(bytes_in_flight(build, image.at(name), 8), (build.is_amd() ? 96 : 128) * kKiB) << name;

  // A round multiplies and adds three times for each word. Each vector has a loop, and so has the ragged end.
  EXPECT_THAT(counts_in_inner_loops(image.at("compute"), kFp32Products),
              ::testing::AllOf(::testing::SizeIs(kernels::kLoadsInFlight + 1), ::testing::Each(12)));
}

INSTANTIATE_TEST_SUITE_P(Target, HotLoop, ::testing::ValuesIn(builds_of("memory")),
                         [](const auto& build) { return build.param.name(); });

}  // namespace
}  // namespace vramwalk
