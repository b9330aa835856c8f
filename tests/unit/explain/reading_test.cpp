// The logs here are made up, from the vendors' message formats. Their causes are model-labelled.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "base/random.h"
#include "base/text.h"
#include "explain/explainer.h"
#include "model/suite.h"
#include "repro/reproduction.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Explanation explain(std::string_view log, size_t piece = 4096) {
  Explainer explainer;
  for (size_t at = 0; at < log.size(); at += piece) explainer.feed(log.substr(at, piece));
  return explainer.finish();
}

std::vector<std::string> causes_of(const Explanation& explanation) {
  std::vector<std::string> causes;
  for (const RankedCause& cause : explanation.causes)
    causes.emplace_back(trimmed(name_of(cause.cause) + " " + cause.gpu));
  return causes;
}

struct Labelled {
  const char* cause;
  const char* log;
};

// clang-format off
const std::vector<Labelled> labelled_logs{
    {"vram", "NVRM: Xid (PCI:0000:b1:00 GPU-I:03 GPU-CI:00): 95, pid=88, name=job, Uncontained: FBHUB. RST: Yes"},
    {"vram", "torch.AcceleratorError: CUDA error: uncorrectable ECC error encountered"},
    {"vram", "Memory access fault by GPU node-2 (Agent handle: 0x55aa10) on address 0x7f10a0000000. Reason: DRAM ECC failure."},
    {"vram", "amdgpu 0000:2f:00.0: amdgpu: 4 uncorrectable hardware errors detected in umc block"},
    {"vram", "GPU 00000000:17:00.0\n  Product Name : NVIDIA A100\n  Remapped Rows\n    Uncorrectable Error : 0\n    Remapping Failure Occurred : Yes"},
    {"bus-or-power", "NVRM: GPU 0000:65:00.0: GPU has fallen off the bus.\ncudaErrorLaunchFailure"},
    {"bus-or-power", "NVRM: Xid (PCI:0000:0a:00): 54, pid=1, Auxiliary power is not connected"},
    {"driver", "NVRM: Xid (PCI:0000:0a:00): 120, pid=31, name=Xorg, GSP task exception"},
    {"driver", "NVRM: Xid (PCI:0000:0a:00): 131, something that has no rule"},
    {"setup", "Failed to initialize NVML: Driver/library version mismatch"},
    {"driver", "amdgpu 0000:03:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE"},
    {"target-mismatch", "cupy_backends.cuda.api.driver.CUDADriverError: CUDA_ERROR_NO_BINARY_FOR_GPU"},
    {"target-mismatch", "RuntimeError: HIP error: invalid device function"},
    {"target-mismatch", "rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek for GPU arch : gfx1032"},
    {"target-mismatch", "Callback: Queue 0x7f3c aborting with error : HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION: bad opcode code: 0x2a"},
    {"target-mismatch", "$ HSA_OVERRIDE_GFX_VERSION=8.3.0 python train.py\nepoch 1"},
    {"target-mismatch", "product: Navi 10 [Radeon RX 5700 XT]\nexport HSA_OVERRIDE_GFX_VERSION=10.3.0\nMemory access fault by GPU node-1 on address (nil). Reason: Unknown."},
    {"program", "kernel.cu(40): hipErrorIllegalAddress"},
    {"program", "cudaErrorIllegalAddress: an illegal memory access was encountered\nCompile with `TORCH_USE_CUDA_DSA` to enable device-side assertions."},
    {"program", "RuntimeError: CUDA error: misaligned address"},
    {"program", "RuntimeError: CUDA error: device-side assert triggered"},
    {"program", "amdgpu 0000:0c:00.0: amdgpu: [gfxhub0] retry page fault (src_id:0 ring:0 vmid:9 pasid:32770)\namdgpu 0000:0c:00.0: amdgpu: ring gfx_0.0.0 timeout, signaled seq=4"},
    {"program", "Windows fatal exception: access violation"},
    {"vram-exhausted", "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 3.00 GiB. GPU 0 has a total capacity of 15.98 GiB of which 2.11 GiB is free."},
    {"vram-exhausted", "jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 8589934592 bytes."},
    {"vram-exhausted", "ggml_backend_cuda_buffer_type_alloc_buffer: allocating 9216.00 MiB on device 0: cudaMalloc failed: out of memory"},
    {"vram-exhausted", "ggml_vulkan: vk::Device::allocateMemory: ErrorOutOfDeviceMemory"},
    {"host-memory", "CUDA out of memory. Tried to allocate 64.00 MiB. GPU 0 has a total capacty of 24.00 GiB of which 19.30 GiB is free."},
    {"host-memory", "OOM when allocating tensor with shape[9,9] and type float on /device:CPU:0 by allocator cpu"},
    {"host-memory", "OSError: [WinError 1455] Die Auslagerungsdatei ist zu klein"},
    {"host-memory", "Memory cgroup out of memory: Killed process 4100 (python)"},
    {"watchdog", "cudaErrorLaunchTimeout: the launch timed out and was terminated"},
    {"watchdog", "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring sdma0 timeout, signaled seq=7"},
    {"watchdog", "vkQueueSubmit returned VK_ERROR_DEVICE_LOST"},
    {"", "amdgpu 0000:2f:00.0: amdgpu: MEM ECC is active.\namdgpu 0000:2f:00.0: amdgpu: 0 uncorrectable hardware errors detected in umc block"},
    {"", "GPU 00000000:17:00.0\n  Product Name : NVIDIA A100\n  DRAM Uncorrectable : 0\n  Pending : No\n  HW Power Brake Slowdown : Not Active"},
    {"", "dhclient: DHCPREQUEST on eth0 (xid=0x79481a)\nnginx: Segmentation fault\npcieport 0000:00:1c.0: PCIe Bus Error: severity=Corrected"},
    {"", "HSA_OVERRIDE_GFX_VERSION=10.3.0 ./server\nHSA_OVERRIDE_GFX_VERSION: HTTP_PROXY:\nHSA_OVERRIDE_GFX_VERSION=$VERSION"},
};
// clang-format on

TEST(Explain, NamesTheLikeliestCause) {
  for (const auto& [cause, log] : labelled_logs) {
    const Explanation explanation = explain(log);
    EXPECT_EQ(explanation.causes.empty() ? "" : name_of(explanation.causes[0].cause), cause) << log;
  }
}

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

std::string as_utf16(const std::string& text, bool little) {
  std::string wide = little ? "\xff\xfe" : "\xfe\xff";
  for (const char letter : text) wide += little ? std::string{letter, '\0'} : std::string{'\0', letter};
  return wide;
}

TEST(Explain, GivesTheSameAnswerHoweverTheLogWasSaved) {
  std::string log;
  for (const Labelled& each : labelled_logs) log += std::string(each.log) + "\n";
  const Explanation clean = explain(log);
  const std::string wrapped = replaced(log, "(.{20,34}) ", "$1\n   ");
  Random random(4);
  for (const std::string& variant :
       {as_utf16(log, true), as_utf16(log, false), "\xef\xbb\xbf" + replaced(log, "\n", "\r\n"), wrapped,
        replaced(log, "(.{41})", "$1\n"), replaced(log, "(\\w+)", "\x1b[1;31m$1\x1b[0m"),
        replaced(log, "\n", "\n 10%|#  |\r 20%|## | 2/10 [00:01<00:04]"),
        replaced(wrapped, "\n", "\nMar  3 04:05:06 node7 job[12]: "), replaced(wrapped, "\n", "\n> [rank3]: "),
        R"({"log": ")" + replaced(log, "\n", "\\n") + "\"}", replaced(replaced(log, " ", "&nbsp;"), "\n", "<br/>"),
        std::string(5000, '\0') + log}) {
    const Explanation explanation = explain(variant, 5 + random.below(300));
    EXPECT_EQ(causes_of(explanation), causes_of(clean)) << printable(variant.substr(0, 200));
    EXPECT_EQ(explanation.facts, clean.facts) << printable(variant.substr(0, 200));
  }
}

TEST(Explain, KeepsGpusApartAndGivesTheirLines) {
  const Explanation explanation = explain(
      "NVRM: Xid (PCI:0000:01:00): 31, MMU Fault: faulted @ 0x7f00_00a01000\n\nNVRM: Xid (PCI:0000:02:00): 48, DBE\n"
      "NVRM: Xid (PCI:0000:01:00): 13, Graphics Exception\n");
  EXPECT_THAT(causes_of(explanation), ElementsAre("vram 0000:02:00.0", "program 0000:01:00.0", "driver 0000:01:00.0"));
  EXPECT_THAT(explanation.causes[1].lines, ElementsAre(1, 4));
  EXPECT_THAT(explanation.facts.at("xid"), ElementsAre("31", "48", "13"));
  EXPECT_THAT(explanation.facts.at("fault_address"), ElementsAre("0x7f0000a01000"));
}

TEST(Explain, CountsEveryLineOfALongLogOnce) {
  constexpr u64 kLines = 20000;
  std::string log;
  for (u64 line = 0; line < kLines; ++line)
    log += fmt::format("step {}: an illegal memory access was encountered\n", line);
  const Explanation explanation =
      explain(log + std::string(600 * kKiB, 'x') + " CUDA_ERROR_ASSERT " + std::string(9000, 'y'));
  EXPECT_EQ(explanation.causes.at(0).cause, Cause::program) << "no number of illegal addresses blames the memory";
  EXPECT_EQ(explanation.causes.at(1).line_count, kLines);
  EXPECT_EQ(explanation.causes[0].evidence.at(0).line, kLines + 1);
  EXPECT_LT(explanation.causes[0].evidence[0].text.size(), 300);
}

TEST(Explain, SaysWhatAnOverrideThatNamesNoChipDoes) {
  const auto meaning = [](const std::string& value) {
    return explain("export HSA_OVERRIDE_GFX_VERSION=" + value + "\nls").causes.at(0).evidence.at(0).meaning;
  };
  EXPECT_THAT(meaning("8.3.0"), ::testing::AllOf(HasSubstr("gfx830, which names no chip"), HasSubstr("on the CPU")));
  EXPECT_THAT(meaning("\"\""), HasSubstr("empty"));
  EXPECT_THAT(meaning("gfx1030"), HasSubstr("malformed"));
}

TEST(Explain, ReadsTheFrameworksTargetsApartFromTheCards) {
  const Facts facts =
      explain(
          "rocBLAS error: Cannot read library/TensileLibrary_lazy_gfx1031.dat: No such file for GPU arch : gfx1031\n"
          "\"library/TensileLibrary_lazy_gfx1030.dat\"\n\"library/TensileLibrary_lazy_gfx90a.dat\"\n")
          .facts;
  EXPECT_THAT(facts.at("target"), ElementsAre("gfx1031"));
  EXPECT_THAT(facts.at("framework_target"), ElementsAre("gfx1030", "gfx90a"));
}

TEST(Rules, NameOnlyKnownCausesAndSuites) {
  const auto is_suite = [](const std::string& name) {
    return name.empty() || std::ranges::count(built_in_suites(), name, &SuiteSource::origin) == 1;
  };
  for (const auto& [name, cause] : rule_book().causes) EXPECT_TRUE(is_suite(cause.suite)) << name_of(name);
  for (const Rule& rule : rule_book().rules) {
    EXPECT_TRUE(is_suite(rule.suite)) << rule.pattern;
    for (const auto& [cause, weight] : rule.causes) EXPECT_TRUE(rule_book().causes.contains(cause)) << rule.pattern;
  }
}

TEST(Reproduction, PicksTheCardThatTheLogPointsTo) {
  const std::vector<DeviceInfo> gpus{
      {.backend = "cuda", .name = "GeForce GTX 1080 Ti", .pci = "0000:01:00.0"},
      {.backend = "cuda", .ordinal = 1, .name = "NVIDIA GeForce GTX 1080", .pci = "0000:02:00.0"},
      {.backend = "hip", .name = "Radeon VII", .pci = "0000:03:00.0", .vendor = "AMD"}};
  const auto chosen = [&](const char* log) {
    std::vector<std::string> ids;
    for (const DeviceInfo& gpu : cards_for(explain(log), gpus, "here")) ids.push_back(gpu.id());
    return ids;
  };
  EXPECT_THAT(chosen("NVRM: Xid (PCI:0000:01:00): 43, x\nNVRM: Xid (PCI:0000:02:00): 48, x"), ElementsAre("cuda:1"));
  EXPECT_THAT(chosen("name: GeForce GTX 1080, memory"), ElementsAre("cuda:1"));
  EXPECT_THAT(chosen("hipErrorIllegalAddress"), ElementsAre("hip:0"));
  EXPECT_EQ(chosen("CUDA error: invalid device function").size(), 3);
  EXPECT_THAT(explain("").causes, IsEmpty());
}

TEST(Explain, CountsEveryLineOfAFloodFromManyCards) {
  std::string log;
  for (int line = 0; line < 4000; ++line) log += fmt::format("NVRM: Xid (PCI:0000:{:02x}:00): 79, pid=1\n", line % 200);
  Explainer explainer;
  const Explanation explanation = explainer.explain_alone(log);
  EXPECT_EQ(explanation.causes.at(0).gpu, "0000:00:00.0");
  EXPECT_EQ(explanation.causes.at(0).line_count, 20);
}

}  // namespace
}  // namespace vramwalk
