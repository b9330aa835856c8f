// Every kernel on every back end gives the same bytes, checksums and error records as the host.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "conformance/transcript.h"
#include "device/backends.h"
#include "mock_kfd/mock_card.h"
#include "support/scratch.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAreArray;

std::vector<std::string> transcript_on(const std::string& backend) {
  return transcript_of(list_devices(backend).at(0));
}

class Conformance : public ::testing::TestWithParam<const char*> {
  ScopedVariable cuda_{"SIMULATED_CUDA", "memory=16MiB"};
  ScopedVariable hip_{"SIMULATED_HIP", "memory=16MiB"};
  ScopedVariable vulkan_{"VK_ICD_FILENAMES", LAVAPIPE};
  ScopedVariable cache_{"MESA_SHADER_CACHE_DIR", BUILD_FOLDER "/shader-cache"};
};

TEST_P(Conformance, AgreesWithTheHost) {
  const std::vector<std::string> reference = transcript_on("host");
  EXPECT_THAT(reference.at(3), ::testing::EndsWith("[36-40 1: 5x1] [40000-40004 1: 0x1 31x1] [84988-84992 1: 31x1]"));
  EXPECT_THAT(reference, ::testing::Each(::testing::HasSubstr("'' sum")));
  EXPECT_THAT(transcript_on(GetParam()), ElementsAreArray(reference));
}

INSTANTIATE_TEST_SUITE_P(Backend, Conformance, ::testing::Values("cuda", "hip", "vulkan"),
                         [](const auto& backend) { return std::string(backend.param); });

TEST(ShippedPtx, AgreesWithTheHost) {
  const ScopedVariable card("SIMULATED_CUDA", "memory=16MiB,kernels=ptx");
  EXPECT_THAT(transcript_on("cuda"), ElementsAreArray(transcript_on("host")));
}

// The shipped code objects, loaded by the real runtime and interpreted by a mock card.
class AmdMachineCode : public ::testing::TestWithParam<MockCard> {};

TEST_P(AmdMachineCode, AgreesWithTheHost) {
  const MockCard& card = GetParam();
  if (card.runtime.folder.empty()) GTEST_SKIP() << card.runtime.why_missing;
  const Scratch files;
  // Without the user's variables, which could override the target or hide the card.
  const std::string command =
      fmt::format(R"(cd {} && env -i PATH="$PATH" {} {} >output 2>errors)", shell_word(Platform::linux_, files.path()),
                  card.launcher(), shell_word(Platform::linux_, PRINT_TRANSCRIPT));
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  const std::string output = files.read("output");
  ASSERT_EQ(status, 0) << output << files.read("errors");

  std::vector<std::string> expected = transcript_on("host");
  expected.insert(expected.begin(), fmt::format("{} {}", kMockCardName, card.chip));
  EXPECT_THAT(split(trimmed(output), '\n'), ElementsAreArray(expected));
}

// A chip of each major version, and one for CDNA.
INSTANTIATE_TEST_SUITE_P(RealRuntime, AmdMachineCode,
                         ::testing::Values(MockCard{"gfx803", kSystemHip}, MockCard{"gfx906", kSystemHip},
                                           MockCard{"gfx942", kHip6}, MockCard{"gfx1030", kSystemHip},
                                           MockCard{"gfx1100", kHip6}, MockCard{"gfx1201", kHip6}),
                         [](const auto& card) { return card.param.name(); });

}  // namespace
}  // namespace vramwalk::test
