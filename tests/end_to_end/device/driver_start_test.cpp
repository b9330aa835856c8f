// Starting a driver: on which cards, and with which image of the kernels.
#include "base/text.h"
#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class DriverStart : public OnMachine {
 protected:
  Finished run(const std::vector<std::string>& cards, const std::string& arguments) {
    std::string all;
    for (const std::string& card : cards) all += "memory=8MiB,cache=128KiB," + card + ";";
    machine.install("cuda", all);
    machine.set("SIMULATED_STARTS", machine.files().write("starts", ""));
    return machine.vramwalk(arguments + " --json");
  }

  // For each start of CUDA, the cards that it saw.
  std::vector<std::string> starts() {
    const std::string text = machine.files().read("starts");
    std::vector<std::string> lines =
        transformed(split(text, '\n'), [](std::string_view line) { return std::string(line); });
    std::erase(lines, "");
    return lines;
  }

  static std::vector<std::string> names_in(const Finished& done) {
    return transformed(done.json["devices"], [](const Json& device) {
      return device["id"].get<std::string>() + " " + device["pci"].get<std::string>();
    });
  }
};

TEST_F(DriverStart, AWorkerSeesOnlyItsOwnCardAndKeepsItsName) {
  const Finished done = run({"", "name=A100 MIG 1g.5gb", "stuck=1MiB:1:1"}, "run");
  EXPECT_THAT(starts(), UnorderedElementsAre("0,1,2", "0", "1", "2"));
  EXPECT_THAT(names_in(done), ElementsAre("cuda:0 0000:01:00.0", "cuda:1 0000:02:00.0", "cuda:2 0000:03:00.0"));
  EXPECT_THAT(done.json["summary"], HasSubstr("1 failed (cuda:2)"));
  EXPECT_EQ(done.device(1)["verdict"], "pass");
}

TEST_F(DriverStart, AWorkerForALinkSeesItsTwoEnds) {
  machine.set("CUDA_VISIBLE_DEVICES", "2,1");
  EXPECT_EQ(run({"", "peer=50", "peer=50"}, "run links --set time=1ms").exit_code, 0);
  EXPECT_THAT(starts(), UnorderedElementsAre("2,1", "2", "1", "2,1"));
}

TEST_F(DriverStart, APassiveCheckDoesWithoutCuda) {
  const Finished done = run({"", "trouble=recovery-1", ""}, "check --passive --expect-gpus 3");
  EXPECT_THAT(starts(), ::testing::IsEmpty());
  EXPECT_EQ(done.device(1)["verdict"], "fail");
  EXPECT_TRUE(done.device()["units"].is_null());
  const Finished listed = machine.vramwalk("list --json");
  for (const char* field : {"id", "name", "pci", "uuid", "driver", "target", "memory_bytes"})
    EXPECT_EQ(done.device(2)[field], listed.device(2)[field]) << field;
}

TEST_F(DriverStart, APassiveCheckNamesCardsAsCudaDoes) {
  for (const char* visible : {"2,0", "GPU-a2,GPU-a1a1a1a1", "1,7,0"}) {
    machine.set("CUDA_VISIBLE_DEVICES", visible);
    const Finished done = run({"", "", ""}, "check --passive");
    EXPECT_THAT(starts(), ::testing::IsEmpty());
    EXPECT_EQ(names_in(done), names_in(machine.vramwalk("list --json"))) << visible;
  }
}

TEST_F(DriverStart, APassiveCheckAsksCudaWhatOnlyItKnows) {
  for (const char* second : {"name=Other", "mig", "integrated"}) {
    EXPECT_EQ(run({"", second}, "check --passive").json["devices"].size(), 2) << second;
    EXPECT_THAT(starts(), ElementsAre("0,1")) << second;
  }
  machine.set("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
  EXPECT_EQ(run({"", "name=Other"}, "check --passive").exit_code, 0);
  EXPECT_THAT(starts(), ::testing::IsEmpty());
}

TEST_F(DriverStart, ASlowOneNamesPersistenceMode) {
  EXPECT_THAT(run({"call=cuDevicePrimaryCtxRetain:hang"}, "run --setup-timeout 2s").problems(),
              HasSubstr("persistence mode"));
  EXPECT_THAT(run({"call=cuMemAlloc_v2:hang"}, "run --setup-timeout 2s").problems(),
              AllOf(HasSubstr("--setup-timeout"), Not(HasSubstr("persistence mode"))));
}

TEST_F(DriverStart, ARefusedImageLeadsToTheNext) {
  // Invalid source, a kernel that is not found, an unknown error, and a code that no driver has yet.
  for (const std::string status : {"200", "300", "500", "999", "12345"}) {
    const Finished done = run({"cubin=" + status}, "run");
    EXPECT_EQ(done.exit_code, 0) << status;
    EXPECT_EQ(done.device()["image"], "ptx") << status;
  }
  const Finished none = run({"call=cuModuleLoadData:300"}, "run");
  EXPECT_EQ(none.exit_code, 3);
  EXPECT_THAT(none.problems(), HasSubstr("ptx gave error 300 (invalid source)"));
}

TEST_F(DriverStart, AnOldDriverGetsPtxFirst) {
  // Machine code would end the run, since no image is tried after this error.
  EXPECT_EQ(run({"cubin=2,driver=11000"}, "run").exit_code, 0);
}

}  // namespace
}  // namespace vramwalk::test
