// Each reported case, on a healthy card and on one that has the trouble.
#include <gmock/gmock.h>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Repro : public OnMachine {
 protected:
  Repro() { machine.files().write("root/dev/shm/.keep", ""); }

  Finished repro(const std::string& library, const std::string& card, const std::string& log) {
    machine.install(library, "memory=32MiB,cache=512KiB," + card);
    machine.files().write("log", log);
    return machine.vramwalk("repro log --json");
  }

  static void expect_clean(const Finished& done, const char* suite) {
    EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    EXPECT_EQ(done.json["suite"], suite);
    EXPECT_EQ(done.json["conclusion"]["outcome"], "not-reproduced");
    EXPECT_EQ(done.json["conclusion"]["ruled_out"], Json::array()) << "the card stayed cold";
    EXPECT_THAT(done.json["conclusion"]["sentence"],
                HasSubstr("rules out stuck bits there, but not a fault that needs heat"));
  }

  static void expect_reproduced(const Finished& done, const char* cause, int exit_code) {
    EXPECT_EQ(done.exit_code, exit_code) << done.json["summary"];
    EXPECT_EQ(done.json["conclusion"]["outcome"], "reproduced");
    EXPECT_EQ(done.json["conclusion"]["cause"], cause) << done.json["conclusion"];
  }
};

TEST_F(Repro, APageFaultOnARadeon) {
  const std::string log =
      "Memory access fault by GPU node-1 (Agent handle: 0x1f00) on address 0x7f0000201000. Reason: Page not present or "
      "supervisor privilege.";
  expect_clean(repro("hip6", "target=gfx1010", log), "quick+gfx-override");
  expect_reproduced(repro("hip6", "target=gfx1010,overridden=fault", log), "target-mismatch", 3);
  expect_reproduced(repro("hip6", "target=gfx90a,fault=9MiB", log), "driver", 1);
}

TEST_F(Repro, AnIllegalAddressAtABoundary) {
  const std::string log =
      "name: GeForce GTX 970, pci bus id: 0000:01:00.0\nAllocating 20.5MiB bytes.\nCUDA_ERROR_ILLEGAL_ADDRESS";
  const Finished healthy = repro("cuda", "name=GeForce GTX 970", log);
  expect_clean(healthy, "quick+boundary");
  EXPECT_EQ(healthy.device(1)["grid"].size(), 33) << "eleven patterns on each of three sides";

  const Finished troubled = repro("cuda", "name=GeForce GTX 970,narrow=21MiB", log);
  expect_reproduced(troubled, "driver", 1);
  EXPECT_THAT(troubled.device(1)["findings"][0]["message"], HasSubstr("1- and 2-byte reads fault from 21 MiB on"));
  EXPECT_THAT(troubled.device(1)["findings"][0]["rerun"], HasSubstr("--set at=21MiB"));
}

TEST_F(Repro, AnIllegalAddressAtLargeBatches) {
  const std::string log = "failed to query event: CUDA_ERROR_ILLEGAL_ADDRESS";
  const Finished healthy = repro("cuda", "", log);
  expect_clean(healthy, "quick+large-batch");
  EXPECT_THAT(healthy.device(1)["notes"][0], HasSubstr("32-bit index"));
  expect_reproduced(repro("cuda", "crowded=12", log), "driver", 1);
  expect_reproduced(repro("cuda", "stuck=9MiB:4:1", log), "vram", 1);
}

TEST_F(Repro, AnAccessViolation) {
  const std::string log = "The process ended with code 0xC0000005";
  for (const char* library : {"cuda", "hip5"}) {
    machine.install("cuda", "");
    const Finished healthy = repro(library, "", log);
    expect_clean(healthy, "quick+allocation");
    EXPECT_THAT(healthy.json["conclusion"]["differences"][0], HasSubstr("Windows"));
    expect_reproduced(repro(library, "brittle", log), "driver", 3);
  }
}

TEST_F(Repro, ASharedFileMappingThatFails) {
  const std::string log =
      "Couldn't open shared file mapping: <torch_12_34>, error code: <1455>\nunable to mmap 16777216 bytes";
  expect_clean(repro("cuda", "", log), "quick+host-memory");
  machine.files().write("root/proc/sys/vm/overcommit_memory", "2");
  machine.files().write("root/proc/meminfo", "CommitLimit: 1000000 kB\nCommitted_AS: 990000 kB\n");
  const Finished tight = repro("cuda", "", log);
  expect_reproduced(tight, "host-memory", 3);
  EXPECT_THAT(tight.json["conclusion"]["sentence"], HasSubstr("the commit limit has only 9.77 MiB left"));
}

TEST_F(Repro, RecommendsAnOverrideOnlyFromTheFrameworksTargets) {
  const std::string log = "rocBLAS error: Cannot read TensileLibrary.dat for GPU arch : gfx906\n";
  EXPECT_EQ(repro("hip6", "", log).json["safe_overrides"][0]["recommended"], nullptr);
  EXPECT_EQ(repro("hip6", "", log + "TensileLibrary_lazy_gfx900.dat\n").json["safe_overrides"][0]["recommended"],
            "9.0.0");
}

TEST_F(Repro, RulesNothingOutOnAnotherCard) {
  const Json conclusion =
      repro("cuda", "name=other", "GeForce RTX 4090: device-side assert triggered").json["conclusion"];
  EXPECT_THAT(conclusion["differences"][0], HasSubstr("The log's card is GeForce RTX 4090"));
  EXPECT_EQ(conclusion["ruled_out"], Json::array());
}

TEST_F(Repro, TestsTheCardOfTheRankThatFailedFirstAndKnowsItsHost) {
  const std::string card = "memory=8MiB,cache=128KiB";
  machine.install("cuda", card + ";" + card);
  machine.files().write("log",
                        "CUDA error: device-side assert triggered\nRoot RankedCause (first observed failure):\n[0]:\n"
                        "  time : 2026-01-02_03:04:05\n  host : gpu17.example.org\n  rank : 9 (local_rank: 1)\n");
  machine.set("VRAMWALK_NODE_NAME", "gpu17");
  const Finished here = machine.vramwalk("repro log --json");
  EXPECT_EQ(here.json["devices"].size(), 1);
  EXPECT_EQ(here.device()["id"], "cuda:1");
  EXPECT_THAT(here.json["conclusion"]["sentence"], HasSubstr("host gpu17.example.org, rank 9, GPU 1"));

  machine.set("VRAMWALK_NODE_NAME", "login1");
  const Json elsewhere = machine.vramwalk("repro log --json --out run").json["conclusion"];
  EXPECT_THAT(elsewhere["differences"][0], HasSubstr("rank 9, GPU 1. This is not that host, but login1"));
  EXPECT_THAT(elsewhere["sentence"], HasSubstr("nothing is ruled out"));
  EXPECT_THAT(elsewhere["next_step"], HasSubstr("Run this on gpu17.example.org"));
  EXPECT_THAT(machine.vramwalk("report run --redact --json").output, Not(HasSubstr("gpu17")));
}

TEST_F(Repro, RulesOutOnlyWhatItCoveredAndNamesTheNextTest) {
  const Finished hot = repro("cuda", "heat=40:90:1h,hot=80,flaky=10MiB-11MiB:3:0.01", "CUDA_ERROR_ASSERT");
  expect_clean(hot, "quick");
  EXPECT_THAT(hot.json["conclusion"]["next_step"], ::testing::EndsWith("vramwalk run burn-in"));

  machine.install("cuda", "memory=32MiB,cache=512KiB,stuck=20MiB:5:0");
  const Json conclusion = machine.vramwalk("repro log --json --size 4KiB").json["conclusion"];
  EXPECT_EQ(conclusion["ruled_out"], Json::array());
  EXPECT_THAT(conclusion["sentence"], HasSubstr("in 4 KiB. That is only part of the memory"));
}

TEST_F(Repro, IsInconclusiveWithoutAGpu) {
  machine.files().write("log", "CUDA_ERROR_ILLEGAL_ADDRESS");
  const Finished done = machine.vramwalk("repro - --out run <log");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.output, ::testing::StartsWith("INCONCLUSIVE: no GPU was found"));
  EXPECT_EQ(machine.vramwalk("report run").output, done.output);
}

TEST_F(Repro, ExplainKeepsControlCharactersOffTheTerminal) {
  machine.files().write("log", "\x1b]0;title\a\x9b\b $(touch ran) CUDA_ERROR_LAUNCH_TIMEOUT\n");
  const Finished done = machine.vramwalk("explain log");
  EXPECT_THAT(done.output, HasSubstr("Line 1: "));
  EXPECT_THAT(done.output, Not(::testing::ContainsRegex("[\x1b\a\b\x9b]")));
  EXPECT_EQ(machine.vramwalk("explain log --json").json["causes"][0]["cause"], "watchdog");

  machine.files().write("log", "all is well\n");
  EXPECT_THAT(machine.vramwalk("explain log").output, HasSubstr("No GPU trouble was recognised in 1 line"));
}

TEST_F(Repro, AlwaysTestsTheChip) {
  for (const auto& [kind, log] :
       {std::pair{"fp32", "RuntimeError: CUDA error: an illegal memory access was encountered"},
        {"mma", "ValueError: Loss is NaN"}}) {
    const Finished done =
        repro("cuda", std::string("memory=4MiB,cache=128KiB,kernels=ptx,units=2,unit=1:") + kind + ":14:1", log);
    EXPECT_EQ(done.exit_code, 1);
    EXPECT_EQ(done.json["conclusion"]["outcome"], "reproduced");
    EXPECT_THAT(done.json["conclusion"]["sentence"], HasSubstr("multiprocessor 1"));
  }
}

}  // namespace
}  // namespace vramwalk::test
