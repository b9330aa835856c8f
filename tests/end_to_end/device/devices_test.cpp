// Finding and choosing devices, and saying why there are none.
#include <filesystem>

#include "end_to_end/machine.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Devices : public OnMachine {
 protected:
  std::vector<std::string> ids(const std::string& command) {
    const Finished done = machine.vramwalk(command + " --json");
    std::vector<std::string> found;
    for (const Json& device : done.json.at("devices")) found.push_back(device["id"]);
    return found;
  }

  Json absence(const char* backend) {
    const Finished done = machine.vramwalk("run --json");
    EXPECT_EQ(done.exit_code, 3);
    EXPECT_EQ(done.json["devices"], Json::array());
    for (const Json& missing : done.json["missing_backends"]) {
      if (missing["backend"] == backend) return missing;
    }
    return {};
  }

  // Puts a real library in the stand-ins' place. Says whether there is one.
  bool use_real(const std::string& library, const std::vector<std::string>& names) {
    if (library.ends_with("NOTFOUND")) return false;
    for (const std::string& name : names) std::filesystem::create_symlink(library, machine.files().path(name));
    machine.set("LD_LIBRARY_PATH",
                machine.files().path() + ":" BUILD_FOLDER "/stand-ins/cuda:" BUILD_FOLDER "/stand-ins/hip5");
    return true;
  }
};

TEST_F(Devices, AreListedWithTheirIdentity) {
  machine.install("cuda", "name=A,memory=4GiB,target=sm_52,driver=10000,display");
  machine.install("hip5", "name=B,target=gfx1010");
  const Finished done = machine.vramwalk("list --json");
  EXPECT_EQ(done.exit_code, 0);
  Json identity = done.device(0);
  identity.erase("health");
  EXPECT_EQ(identity, Json::parse(R"({"id": "cuda:0", "name": "Simulated A", "pci": "0000:01:00.0",
      "uuid": "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1", "backend": "cuda", "driver": "CUDA 10.0", "target": "sm_52",
      "true_target": null,
      "memory_kind": "discrete", "memory_bytes": 4294967296, "cache_bytes": 2097152, "display": true,
      "peak_gbps": 200.0, "bus_bits": 256, "units": 8, "vendor": "NVIDIA", "managed_by_windows": false,
      "rated_core_khz": null, "rated_memory_khz": 3125000, "caches": [{"level": 2, "bytes": 2097152}],
      "also": [], "tested_by_default": true})"));
  EXPECT_EQ(done.device(1)["target"], "gfx1010");
  EXPECT_EQ(done.json["host"]["id"], "host");
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("hip:0  Simulated B (0000:41:00.0, gfx1010, HIP 5.2)"));
}

TEST_F(Devices, AreChosenByIdAddressOrUuid) {
  machine.install("cuda", "name=A;name=B");
  machine.install("hip6", "name=C");
  const std::string run = "run --size 1MiB ";
  EXPECT_THAT(ids(run), ElementsAre("cuda:0", "cuda:1", "hip:0"));
  EXPECT_THAT(ids(run + "--device hip:0 --device CUDA:1 map"), ElementsAre("hip:0", "cuda:1"));
  EXPECT_THAT(ids(run + "--device 00000000:02:00.0 --device 02:00.0 --device cuda:1"), ElementsAre("cuda:1"));
  EXPECT_THAT(ids(run + "--device GPU-A1A1A1A1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"), ElementsAre("cuda:0"));
  EXPECT_THAT(ids(run + "--device GPU-1111111111111111"), ElementsAre("hip:0"));
}

TEST_F(Devices, TheHostIsNeverPickedUnasked) {
  const Finished done = machine.vramwalk("run");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_THAT(done.output, HasSubstr("INCOMPLETE: no GPU was found"));
  EXPECT_EQ(machine.vramwalk("list").exit_code, 3);
  EXPECT_EQ(machine.vramwalk("run --device cuda:0").exit_code, 3);
}

TEST_F(Devices, AVariableThatHidesThemIsNamed) {
  machine.install("cuda", "name=A");
  machine.install("hip6", "name=B");
  machine.set("CUDA_VISIBLE_DEVICES", "7");
  EXPECT_THAT(absence("cuda")["reason"], HasSubstr("CUDA_VISIBLE_DEVICES is set to '7'"));
  EXPECT_THAT(absence("hip")["reason"], HasSubstr("CUDA_VISIBLE_DEVICES"));
  machine.set("ROCR_VISIBLE_DEVICES", "");
  EXPECT_THAT(absence("hip")["remedy"], HasSubstr("Unset ROCR_VISIBLE_DEVICES"));
}

TEST_F(Devices, AnEmptyVariableHidesThemFromHip6Only) {
  machine.set("CUDA_VISIBLE_DEVICES", "");
  machine.install("hip6", "name=B");
  EXPECT_THAT(absence("hip")["remedy"], HasSubstr("Unset CUDA_VISIBLE_DEVICES"));
  machine.install("hip5", "name=B");
  EXPECT_THAT(ids("list"), ElementsAre("hip:0"));
}

TEST_F(Devices, OneThatNoBackEndReachesMakesTheRunIncomplete) {
  machine.install("hip5", "target=gfx906;target=gfx1100");
  const Finished done = machine.vramwalk("run --json --size 1MiB");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.device()["verdict"], "pass");
  EXPECT_THAT(done.json["summary"], HasSubstr("AMD gfx1100 at 0000:42:00.0"));
  EXPECT_THAT(machine.vramwalk("list").output, HasSubstr("AMD gfx1100 at 0000:42:00.0"));
  EXPECT_EQ(machine.vramwalk("run --size 1MiB --device hip:0").exit_code, 0);
  machine.set("HIP_VISIBLE_DEVICES", "0");
  EXPECT_EQ(machine.vramwalk("run --size 1MiB").exit_code, 0);
}

TEST_F(Devices, OneThatIsIntegratedOrNotPassedInDoesNot) {
  machine.install("hip5", "target=gfx906;target=gfx1036");
  const Finished done = machine.vramwalk("run --json --size 1MiB");
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.json["notes"].dump(), HasSubstr("The integrated AMD gfx1036"));

  machine.install("hip5", "target=gfx906;target=gfx1100");
  const std::string node = "root/sys/class/kfd/kfd/topology/nodes/1/properties";
  machine.files().write(node, machine.files().read(node) + "drm_render_minor 128\n");
  machine.files().write("root/dev/dri/renderD128", "");
  EXPECT_EQ(machine.vramwalk("run --size 1MiB").exit_code, 0);
}

TEST_F(Devices, OtherVendorsCardsAreMissedToo) {
  machine.install("cuda", "name=A");
  machine.files().write("root/proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: \t\t A\nDevice Minor: \t 0\n");
  machine.files().write("root/proc/driver/nvidia/gpus/0000:02:00.0/information", "Model: \t\t B\nDevice Minor: \t 1\n");
  machine.files().write("root/dev/nvidia0", "");
  const auto add_render_node = [&](const std::string& pci, const char* vendor, const std::string& node) {
    machine.files().write("root/sys/bus/pci/devices/" + pci + "/vendor", vendor);
    machine.files().write("root/sys/bus/pci/devices/" + pci + "/drm/" + node + "/dev", "");
    machine.files().write("root/dev/dri/" + node, "");
  };
  add_render_node("0000:02:00.0", "0x10de", "renderD128");
  add_render_node("0000:00:02.0", "0x8086", "renderD131");
  EXPECT_EQ(machine.vramwalk("run --size 1MiB").exit_code, 0) << "a container that was given one card";
  machine.files().write("root/dev/nvidia1", "");
  add_render_node("0000:07:00.0", "0x8086", "renderD129");
  add_render_node("0000:08:00.0", "0x1002", "renderD130");
  EXPECT_THAT(machine.vramwalk("run --json --size 1MiB").json["problems"],
              ElementsAre(HasSubstr("B at 0000:02:00.0"), HasSubstr("Intel GPU at 0000:07:00.0"),
                          HasSubstr("AMD GPU at 0000:08:00.0")));
}

TEST_F(Devices, NoOverrideIsAdvisedForPolarisOnANewRocm) {
  machine.install("hip6", "target=gfx803,call=hipInit:100");
  const std::string node = "root/sys/class/kfd/kfd/topology/nodes/1/properties";
  machine.files().write(node, machine.files().read(node) + "capability 4096\n");
  EXPECT_THAT(absence("hip")["remedy"], HasSubstr("No override helps"));
}

TEST_F(Devices, AMissingOrBrokenLibraryIsNamed) {
  machine.files().write("libcuda.so.1", "not a library");
  machine.set("LD_LIBRARY_PATH", machine.files().path() + ":" BUILD_FOLDER "/stand-ins/hip5");
  EXPECT_EQ(absence("cuda")["cause"], "broken-library");

  machine.set("LD_LIBRARY_PATH", BUILD_FOLDER "/stand-ins/hip5");
  if (machine.shell("PATH=$PATH:/sbin ldconfig -p | grep -q libcuda.so.1").exit_code == 0)
    GTEST_SKIP() << "a driver is installed";
  EXPECT_EQ(absence("cuda")["cause"], "no-library");
}

TEST_F(Devices, ADriverThatCrashesMakesTheRunIncomplete) {
  machine.install("cuda", "call=cuInit:crash");
  machine.install("hip6", "memory=32MiB");
  const Finished done = machine.vramwalk("run --json");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.device()["verdict"], "pass");
  EXPECT_EQ(done.json["missing_backends"][0]["cause"], "listing-failed");
  EXPECT_EQ(machine.vramwalk("run --device hip:0").exit_code, 0);
}

// Both get as far as initialising, which shows that every entry point was found in them.
TEST_F(Devices, TheToolkitsRealStubIsRecognised) {
  if (!use_real(CUDA_STUB, {"libcuda.so.1"})) GTEST_SKIP() << "there is no CUDA Toolkit";
  EXPECT_EQ(absence("cuda")["cause"], "stub-library");
}

TEST_F(Devices, TheRealHipLibraryLoadsAndFindsNoDevice) {
  if (std::filesystem::exists("/dev/kfd")) GTEST_SKIP() << "this machine has an AMD GPU";
  if (!use_real(HIP_LIBRARY, {"libamdhip64.so.7"})) GTEST_SKIP() << "there is no HIP library";
  machine.set("SIMULATED_HIP", "name=would show if a stand-in were loaded");
  EXPECT_EQ(absence("hip")["cause"], "no-device");
}

}  // namespace
}  // namespace vramwalk::test
