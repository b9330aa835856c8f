// How `explain` reasons. The logs here are made up, from the programs' message formats. Their causes are
// model-labelled.
#include <gmock/gmock.h>

#include "explain/explainer.h"

namespace vramwalk {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

Explanation explained(std::string_view log) {
  static Explainer explainer;
  return explainer.explain_alone(log);
}

using Cases = std::vector<std::pair<const char*, const char*>>;

void expect_likeliest(const Cases& cases) {
  for (const auto& [cause, log] : cases) {
    const Explanation explanation = explained(log);
    EXPECT_EQ(explanation.causes.empty() ? "" : name_of(explanation.causes[0].cause), cause) << log;
  }
}

std::string advice_on(std::string_view log) { return explained(log).causes.at(0).next_step; }

// clang-format off
TEST(ErrorCodes, AreKnownByNameTextOrNumber) {
  expect_likeliest({
      {"target-mismatch", "Cuda error: 209[cudaLaunchKernel(f, grid, block, args, 0, stream);]"},
      {"program", "cuCtxSynchronize() failed with error 700"},
      {"program", "Illegal address in cuCtxSynchronize() (device.cpp:12)"},
      {"program", "cuda runtime error (77) at tensor.c:9"},
      {"vram-exhausted", "pycuda._driver.MemoryError: cuMemAlloc failed: out of memory"},
      {"vram-exhausted", "hipMalloc(&p, n) returned 2"},
      {"setup", "Cuda driver error 101 in call at file 'device.h' in line 9"},
      {"watchdog", "vkWaitForFences failed -4\n25.00%"},
      {"watchdog", "vkQueueSubmit failed with error code 0xfffffffc"},
      {"vram-exhausted", "Couldn't create buffer (VkResult error -2)"},
      {"setup", "wine_vkCreateInstance Failed to create instance, res=-9"},
      {"vram-exhausted", "clEnqueueNDRangeKernel(): CL_MEM_OBJECT_ALLOCATION_FAILURE"},
      {"vram-exhausted", "[opencl_blur] couldn't enqueue kernel! -4"},
      {"host-memory", "OpenCL error: clCreateContext: -6"},
      {"setup", "clGetPlatformIDs failed: <unknown error -1001>"},
      {"watchdog", "Present failed, hr = 0x887A0006"},
      {"watchdog", "exit code -2005270523"},
      {"driver", "DXGI_ERROR_DRIVER_INTERNAL_ERROR"},
      {"vram-exhausted", "level_zero backend failed with error: 39 (UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)"},
      {"", "cudaMemcpy returned 0\nvkAcquireNextImageKHR returned VK_ERROR_OUT_OF_DATE_KHR\nCL_DEVICE_NAME: x"},
      {"", "curl: error 77\nrequest failed -4\nCUDA error in kernel.cu:209"}});
}

TEST(Explain, KnowsSetupLinksHeatAndMoreSources) {
  expect_likeliest({
      {"setup", "docker: Error response from daemon: could not select device driver \"nvidia\" with capabilities: [[gpu]]"},
      {"setup", "NVRM: GPU 0000:01:00.0 is already bound to nouveau."},
      {"setup", "ImportError: libcudnn.so.9: cannot open shared object file: No such file or directory"},
      {"setup", "xe 0000:00:02.0: [drm] GT0: GuC firmware xe/a_guc_70.bin: fetch failed with error -ENOENT\nxe 0000:00:02.0: GuC init failed"},
      {"setup", "Windows has stopped this device because it has reported problems. (Code 43)"},
      {"interconnect", "nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): 20034, Fatal, Link 3 LTSSM Fault Up"},
      {"interconnect", "NVRM: Xid (PCI:0000:07:00): 74, pid=1, NVLink: fatal error detected on link 2"},
      {"interconnect", "n1:5:6 [0] net_ib.cc:9 NCCL WARN NET/IB: Got completion from peer 10.0.0.2<1> with status=12"},
      {"heat", "amdgpu 0000:0a:00.0: amdgpu: ERROR: GPU HW Critical Temperature Fault(aka CTF) detected!"},
      {"heat", "HW Thermal Slowdown : Active"},
      {"watchdog", "i915 0000:00:02.0: [drm] Resetting rcs0 for preemption time out"},
      {"program", "xe 0000:03:00.0: [drm] GT0: Engine memory CAT error: class=ccs\nxe 0000:03:00.0: [drm] GT0: Timedout job: seqno=4"},
      {"watchdog", "Problem Event Name:\tLiveKernelEvent\nCode:\t141"},
      {"watchdog", "<Data Name='BugcheckCode'>278</Data>"},
      {"driver", "The bugcheck was: 0x00000119 (0x2, 0x0)"},
      {"", "The bugcheck was: 0x0000003b (0x2, 0x0)"},
      {"vram-exhausted", "There is not enough GPU video memory available!"},
      {"host-memory", "Loading checkpoint shards:  50%\nKilled"},
      {"host-memory", "command terminated with exit code 137"},
      {"", "The old worker was killed, as planned"},
      {"target-mismatch", "Agent creation failed.\nThe GPU node has an unrecognized id."}});
}

TEST(Explain, BlamesTheMemoryOnlyOnATestersOrTheHardwaresWord) {
  expect_likeliest({
      {"vram", "Tested 2 GPUs:\n\tGPU 0: OK\n\tGPU 1: FAULTY"},
      {"vram", "mats version 1\nRead    Error Count: 0\nWrite   Error Count: 96\nUnknown Error Count: 0"},
      {"vram", "Found 12 faulty memory elements on GPU 0"},
      {"", "mats version 1\nRead    Error Count: 0\nWrite   Error Count: 0\nFBIOA0  0  0  0\nFBIOA1  0  0  0"},
      {"", "Final error count: 0 errors\n0 errors found in block 5\nVRAM cycle 12 0 errors found"},
      {"", "Uncorrectable ECC errors: 0\nnvidia-smi shows zero uncorrectable ECC errors\nnand: uncorrectable ECC error"},
      {"driver", "proc'd: -1 (0 Gflop/s) errors: 77  (DIED!) temps: 40 C"},
      {"program", "Bad State detected... attempting to resume from last good checkpoint. Is your system overclocked?"},
      {"program", "amdgpu 0000:03:00.0: [gfxhub] page fault (src_id:0 ring:24)\namdgpu 0000:03:00.0: Faulty UTCL2 client ID: TCP (0x8)"}});
}

TEST(Explain, PutsTheFirstEventBeforeWhatFollows) {
  expect_likeliest({
      {"program", "NVRM: Xid (PCI:0000:01:00): 31, MMU Fault\nNVRM: Xid (PCI:0000:01:00): 109, CTX SWITCH TIMEOUT"},
      {"watchdog", "NVRM: Xid (PCI:0000:01:00): 109, CTX SWITCH TIMEOUT\nNVRM: Xid (PCI:0000:01:00): 31, MMU Fault"},
      {"driver", "*ERROR* Illegal register access in command stream\namdgpu 0000:03:00.0: ring gfx timeout"},
      {"driver", "[ 10.0] NVRM: Xid (PCI:0000:01:00): 31, x\n[90000.0] NVRM: Xid (PCI:0000:01:00): 119, x"},
      {"bus-or-power", "May  1 10:05:00 a kernel: NVRM: Xid (PCI:0000:01:00): 74, x\nMay  1 10:00:00 b kernel: NVRM: Xid (PCI:0000:02:00): 79, x"},
      {"program", "CUDA error: unspecified launch failure\nsrun: error: n1: tasks 0-2: Killed"},
      {"program", "cudaMalloc failed: an illegal memory access was encountered"},
      {"vram", "NVRM: Xid (PCI:0000:01:00): 31, MMU Fault\nNVRM: Xid (PCI:0000:01:00): 48, DBE"},
      {"vram", "NVRM: Xid (PCI:0000:01:00): 48, DBE\nNVRM: Xid (PCI:0000:02:00): 79, gone"},
      {"program", "Watchdog caught collective operation timeout\nCUDA out of memory. Tried to allocate more than 1EB memory."}});
}

TEST(Explain, GivesAPcieErrorToTheDeviceThatItNames) {
  expect_likeliest({
      {"bus-or-power", "nvidia 0000:07:00.0: PCIe Bus Error: severity=Correctable, type=Data Link Layer"},
      {"bus-or-power", "pcieport 0000:00:01.0: AER: Uncorrected (Fatal) error received: 0000:01:00.0\nNVRM: Xid (PCI:0000:01:00): 31, x"},
      {"program", "pcieport 0000:00:1c.0: AER: Uncorrected (Fatal) error received: 0000:05:00.0\n"
                  "igb 0000:05:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)\nNVRM: Xid (PCI:0000:01:00): 31, x"},
      {"", "NVRM: GPU at PCI:0000:01:00: GPU-1\nnvme 0000:04:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal)"},
      {"", "NVRM: GPU at PCI:0000:01:00: GPU-1\nath10k_pci 0000:04:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)"},
      {"", "NVRM: GPU at PCI:0000:01:00: GPU-1\npcieport 0000:00:1c.5: PCIe Bus Error: severity=Corrected"}});
}

TEST(Explain, CountsNoWarningThatTheProgramSurvived) {
  expect_likeliest({
      {"", "Allocator (GPU_0_bfc) ran out of memory trying to allocate 2.10GiB. The caller indicates that this is not a failure"},
      {"", "ggml_cuda_host_malloc: failed to allocate 512.00 MiB of pinned memory: out of memory"},
      {"", "failed to allocate 7.00G (7516192768 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY\nEpoch 1/3"},
      {"vram-exhausted", "Epoch 1/3\nfailed to allocate 7.00G (7516192768 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY"},
      {"vram-exhausted", "CUDA out of memory\nEpoch 1/3"},
      {"", "cudaMalloc failed: out of memory\nretrying without pipeline parallelism"},
      {"", "i915 0000:00:02.0: Direct firmware load for i915/tgl_dmc_ver2.bin failed with error -2"}});
}

TEST(Explain, TakesNeitherDenialsNorLinkTitlesForEvidence) {
  expect_likeliest({
      {"", "It has not fallen off the bus, and I don't see any uncorrectable ECC error."},
      {"", "If you get CUDA out of memory, lower the batch size."},
      {"", "See [GPU has fallen off the bus](https://example.org/t/1) and <a href=\"/q/2\">uncorrectable ECC error</a>"},
      {"", "Fine.\n\nRelated questions\n\n4\n\nCUDA out of memory\n\n2\n\nGPU has fallen off the bus"},
      {"", "> Related\n> GPU has fallen off the bus"},
      {"program", "It is not CUDA out of memory, but an illegal memory access"},
      {"program", "Similar threads\nGPU has fallen off the bus\n\nRuntimeError: CUDA error: misaligned address"},
      {"vram-exhausted", "Home\nPopular\nCUDA out of memory"},
      {"vram-exhausted", "### Related issues\n_No response_\n### Log\nCUDA out of memory"},
      {"vram-exhausted", "In my case, with xformers or not I get CUDA out of memory and the driver is not the problem"},
      {"program", "could not synchronize: CUDA_ERROR_ILLEGAL_ADDRESS"},
      {"bus-or-power", "The GPU is not responding and has fallen off the bus"},
      {"vram", "Pending : No Remapping Failure Occurred : Yes"}});
}

TEST(Explain, KeepsTheWordAfterATime) {
  for (const std::string mark : {"\t", ",", "|", ":ERROR:root:", ".123Z;"})
    expect_likeliest({{"vram-exhausted", ("12:00:00" + mark + "CUDA out of memory").c_str()}});
}
// clang-format on

TEST(Explain, QuotesAnErrorThatNoRuleKnows) {
  for (const char* log : {"CUDA_ERROR_FROM_THE_FUTURE", "vkCreateDevice failed -77", "ValueError: bad shape"}) {
    const Explanation explanation = explained(log);
    EXPECT_THAT(explanation.causes, IsEmpty());
    ASSERT_THAT(explanation.unknown_errors, SizeIs(1)) << log;
    EXPECT_EQ(explanation.unknown_errors[0].text, log);
  }
  EXPECT_THAT(explained("CUDA error: out of memory\nCUDA error 4242").unknown_errors, SizeIs(1));
  EXPECT_THAT(explained("CUDA error at a.cu:1 code=2(cudaErrorMemoryAllocation)\nIOError: x").unknown_errors,
              IsEmpty());
}

TEST(Explain, ReadsFactsToTheEndsOfTheirWords) {
  const Explanation desktop = explained("name: GeForce GTX 970 major: 5");
  EXPECT_THAT(desktop.facts.at("card"), ElementsAre("GeForce GTX 970"));
  EXPECT_THAT(desktop.notes, ElementsAre(HasSubstr("3.5 GiB")));
  const Explanation laptop = explained("name: GeForce GTX 970M major: 5");
  EXPECT_THAT(laptop.facts.at("card"), ElementsAre("GeForce GTX 970M"));
  EXPECT_THAT(laptop.notes, IsEmpty());
  EXPECT_THAT(explained("set “HSA_OVERRIDE_GFX_VERSION=8.3.0” first").facts.at("override"), ElementsAre("8.3.0"));
  EXPECT_FALSE(explained("SXid (PCI:0000:84:00.0): 12028, Non-fatal").facts.contains("xid"));
}

TEST(Explain, SaysWhichRankFailedFirst) {
  const std::string start =
      "a:1:2 [0] NCCL INFO comm 0x1 rank 0 nranks 16 cudaDev 0 nvmlDev 0 busId 1b000 commId 0x5 - Init COMPLETE\n"
      "b:1:2 [3] NCCL INFO comm 0x1 rank 11 nranks 16 cudaDev 3 nvmlDev 3 busId db000 commId 0x5 - Init COMPLETE\n"
      "a:1:2 [5] NCCL INFO comm 0x2 rank 11 nranks 12 cudaDev 5 nvmlDev 5 busId 5b000 commId 0x6 - Init COMPLETE\n"
      "[rank0]:[E] Watchdog caught collective operation timeout\n";
  const std::string summary =
      "Root RankedCause (first observed failure):\n[0]:\n time : 2026-01-02_03:04:05\n host : a\n rank : 0 "
      "(local_rank: 0)\n";
  EXPECT_EQ(explained(start + "[rank11]: CUDA error: misaligned address\n" + summary).first_failure,
            (Origin{"b", 11, "3", "0000:db:00.0"}));
  EXPECT_EQ(explained(start + summary).first_failure, (Origin{"a", 0, "0", "0000:1b:00.0"}));
  EXPECT_EQ(explained(start).first_failure, std::nullopt) << "a rank that times out was only waiting";
  EXPECT_EQ(explained("NVRM: Xid (PCI:0000:02:00): 31, x\nNVRM: Xid (PCI:0000:01:00): 31, x").first_failure,
            Origin{.pci = "0000:02:00.0"});
}

TEST(Explain, GivesAdviceThatItsReaderCanFollow) {
  EXPECT_THAT(advice_on("modprobe: ERROR: could not insert 'nvidia': Key was rejected by service"),
              HasSubstr("mokutil"));
  EXPECT_THAT(advice_on("cudaErrorSystemNotReady"), HasSubstr("nvidia-fabricmanager"));
  EXPECT_THAT(advice_on("onnxruntime: DXGI_ERROR_DEVICE_REMOVED"),
              AllOf(HasSubstr("Event Viewer"), Not(HasSubstr("dmesg"))));
  EXPECT_THAT(advice_on("LogD3D12RHI: DXGI_ERROR_DEVICE_HUNG"),
              AllOf(HasSubstr("graphics settings"), Not(HasSubstr("launch"))));
  EXPECT_THAT(advice_on("error code: <1455>"), HasSubstr("page file"));
  EXPECT_THAT(advice_on("CUDA_ERROR_ILLEGAL_ADDRESS"), HasSubstr("half the batch size"));
  EXPECT_THAT(advice_on("GeForce GTX 970\nCUDA_ERROR_ILLEGAL_ADDRESS"), HasSubstr("under 3.5 GiB"));
}

TEST(Explain, UsesTheTargetsThatTheLogListsOrElseNamesTheCommand) {
  EXPECT_THAT(advice_on("rocBLAS error: Cannot read x for GPU arch : gfx1103\nTensileLibrary_lazy_gfx1100.dat\n"
                        "TensileLibrary_lazy_gfx1102.dat\n"),
              HasSubstr("only with HSA_OVERRIDE_GFX_VERSION=11.0.2"));
  EXPECT_THAT(advice_on("X with CUDA capability sm_120 is not compatible with the current PyTorch installation.\n"
                        "The current PyTorch install supports CUDA capabilities sm_50 sm_86 sm_90."),
              HasSubstr("install its cu128 build"));
  EXPECT_THAT(advice_on("HIP error: invalid device function"), HasSubstr("vramwalk targets FOLDER"));
}

TEST(Explain, ANanPointsToTheProgramAndThenToTheCard) {
  for (const char* log : {"ValueError: Loss is NaN", "step 412 | loss: nan | lr 3e-4",
                          "RuntimeError: Function 'MulBackward0' returned nan values in its 0th output."}) {
    const Explanation explanation = explained(log);
    ASSERT_THAT(explanation.causes, SizeIs(2)) << log;
    EXPECT_EQ(explanation.causes[0].cause, Cause::program);
    EXPECT_THAT(explanation.causes[0].next_step, HasSubstr("vramwalk run chip"));
  }
  EXPECT_THAT(explained("the loss is nanoseconds of delay").causes, IsEmpty());
}

}  // namespace
}  // namespace vramwalk
