#include <gmock/gmock.h>

#include <sstream>

#include "base/input_error.h"
#include "base/random.h"
#include "framework/card_support.h"
#include "framework/framework_reader.h"
#include "framework/library.h"
#include "fuzz/readers.h"
#include "model/code_targets.h"
#include "os/files.h"
#include "support/code_files.h"
#include "support/scratch.h"

namespace vramwalk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::vector<CodeFile> code_in(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_library(FilePart(stream)).code;
}

Names targets_in(const std::string& bytes) { return targets_of(code_in(bytes).at(0)); }

std::string repeated(const std::string& bytes, size_t count) { return joined(Names(count, bytes), ""); }

TEST(Library, ReadsFatBinariesInEachKindOfFile) {
  const std::string code = fat_binary({"compute_90", "sm_100f", "sm_86"}) + fat_binary({"sm_90a", "sm_86"});
  for (const std::string& file :
       {code, elf({{".text", "x"}, {".nv_fatbin", code}}), pe({{".nv_fatb", code}}), elf({{"__nv_relfatbin", code}}),
        elf({{"__nv_relfatbin", fat_binary({"sm_50"})}, {".nv_fatbin", code}})}) {
    EXPECT_THAT(targets_in(file), ElementsAre("sm_86", "sm_90a", "sm_100f", "compute_90"));
  }
}

TEST(Library, ReadsEveryBundleOfASectionHoweverItIsCompressed) {
  const std::string first = bundle({"gfx1030", "gfx90a:xnack-", "gfx90a:xnack+"});
  const std::string second = bundle({"gfx11-generic"});
  const std::string gap(3000, '\0');
  Names sections{first + gap + second, compressed(first, 2, true) + second};
  for (const u64 version : {1U, 2U, 3U})
    sections.push_back(compressed(first, version) + gap + compressed(second, version));
  for (const std::string& section : sections) {
    for (const std::string& file : {section, elf({{".hip_fatbin", section}}), pe({{".hip_fat", section}})})
      EXPECT_THAT(targets_in(file), ElementsAre("gfx90a", "gfx1030", "gfx11-generic"));
  }
}

TEST(Library, FindsNothingInOtherFiles) {
  for (const std::string& file :
       {std::string(), std::string("MZ is not a program, though it starts like one, and is as long."),
        elf({{".rodata", bundle({"gfx1030"})}}), elf({{".hip_fatbin", std::string(9000, '\0')}})}) {
    EXPECT_THAT(code_in(file), IsEmpty());
  }
}

TEST(Library, SaysWhatIsWrongWithAFile) {
  const auto changed = [](std::string bytes, size_t at, const std::string& part) {
    return bytes.replace(at, part.size(), part);
  };
  const std::string huge = little_endian(~u64{0}, 8);
  const std::string cuda = fat_binary({"sm_86"});
  const std::string hip = bundle({"gfx1030"});
  const std::vector<std::pair<std::string, const char*>> cases{
      {cuda_library({"sm_86"}).substr(0, 200), "the section table is cut short"},
      {changed(cuda, 8, huge), "a fat binary is cut short"},
      {changed(cuda, 20, little_endian(0, 12)), "an entry of a fat binary is too short"},
      {changed(cuda, 24, huge), "code is cut short"},
      {changed(cuda, 4, "\2"), "version 2"},
      {cuda + "junk", "holds something else"},
      {changed(hip, 24, huge), "damaged"},
      {changed(hip, 48, huge), "list of entries is cut short"},
      {hip.substr(0, 900), "a bundle's code is cut short"},
      {bundle({"gfx\x1b[2J"}), "names no GPU"},
      {changed(compressed(hip, 2), 8, little_endian(0, 4)), "cut short"},
      {changed(compressed(hip, 2), 24, "junk"), "does not unpack"},
      {changed(compressed(hip, 2), 4, "\4"), "version 4"},
      {compressed(compressed(hip, 2), 2), "something else than a bundle"},
      {elf({{".rocm_kpack_ref", std::string(100'000, '\x91')}}), "no readable list"}};
  for (const auto& each : cases)
    EXPECT_THAT([&] { code_in(each.first); }, ThrowsMessage<InputError>(HasSubstr(each.second)));
}

// scripts/fuzz starts from these files.
TEST(Library, SurvivesDamage) {
  const std::string hip = bundle({"gfx1030", "gfx90a:xnack-"});
  const Names files{cuda_library({"sm_86", "compute_75"}),
                    pe({{".nv_fatb", fat_binary({"sm_90a"})}}),
                    elf({{".hip_fatbin", hip + compressed(hip, 1) + compressed(hip, 1, true)}}),
                    compressed(hip, 3),
                    compressed(hip, 2, true),
                    elf({{".rocm_kpack_ref", kpack_reference("a")}}),
                    kpack({"gfx1100"})};
  Random random(18);
  for (const std::string& file : files) {
    const char* const reader = file.starts_with("KPAK") ? "kpack" : "library";
    if (const auto corpus = os::environment("FUZZ_CORPUS"))
      os::write_whole(fmt::format("{}/{}/{}", *corpus, reader, &file - files.data()), file);
    EXPECT_TRUE(read_as(reader, file));
    for (int round = 0; round < 200; ++round) {
      std::string damaged = file.substr(0, round % 4 == 0 ? random.below(file.size()) + 1 : file.size());
      damaged[random.below(std::min<size_t>(damaged.size(), 400))] = static_cast<char>(random.below(256));
      EXPECT_NO_THROW(read_as(reader, damaged));
    }
  }
}

TEST(CodeTargets, LoadWhereTheVendorsSay) {
  const std::vector<std::tuple<const char*, Names, Names>> cases{
      {"sm_86", {"sm_86", "sm_89"}, {"sm_80", "sm_87", "sm_90", "gfx906"}},
      {"sm_100", {"sm_103"}, {"sm_101", "sm_120"}},
      {"sm_72", {"sm_72"}, {"sm_75"}},
      {"compute_75", {"sm_75", "sm_87", "sm_120"}, {"sm_70"}},
      {"compute_90a", {"sm_90"}, {"sm_100"}},
      {"compute_120f", {"sm_120", "sm_121"}, {"sm_130"}},
      {"gfx1030", {"gfx1030"}, {"gfx1031", "sm_86"}},
      {"gfx90a:xnack-", {"gfx90a", "gfx90a:sramecc+"}, {"gfx90a:xnack+"}},
      {"gfx90a:xnack+", {"gfx90a:xnack+"}, {"gfx90a"}},
      {"gfx9-generic", {"gfx906", "gfx90c"}, {"gfx908", "gfx90a"}}};
  for (const auto& [target, good, bad] : cases) {
    for (const std::string& card : good) EXPECT_TRUE(loads_on(target, card)) << target << " " << card;
    for (const std::string& card : bad) EXPECT_FALSE(loads_on(target, card)) << target << " " << card;
  }
}

TEST(CodeTargets, AreReadAsUsersWriteThem) {
  for (const char* text : {"sm_86", "SM_86", "8.6"}) EXPECT_EQ(parse_card_target(text), "sm_86");
  for (const char* text : {"", "gfx", "86", "10.3.0", "compute_86", "gfx1030:fast", "RTX 3090"})
    EXPECT_THROW(parse_card_target(text), InputError) << text;
}

class Installed : public ::testing::Test {
 protected:
  [[nodiscard]] CardSupport on(const std::string& target, const std::string& driver = "") const {
    return support_for(read_framework({files.path()}), {.backend = "", .target = target, .driver = driver});
  }

  Scratch files;
};

TEST_F(Installed, GivesTheOneOverrideThatTheChipCanExecute) {
  files.write("torch/lib/libtorch_hip.so", hip_library({"gfx900", "gfx1030", "gfx1100", "gfx1101", "gfx1102"}));
  EXPECT_TRUE(on("gfx1030").runs);
  for (const auto& [chip, value] : {std::pair("gfx1031", "10.3.0"), {"gfx1103", "11.0.2"}, {"gfx90c", "9.0.0"}}) {
    EXPECT_FALSE(on(chip).runs);
    EXPECT_EQ(on(chip).override, value);
  }
  EXPECT_EQ(on("gfx1010").override, std::nullopt);
  EXPECT_THAT(on("gfx1010").sentence, HasSubstr("no override helps; install AMD's own build for gfx1010"));
  EXPECT_THAT(on("sm_120").sentence, HasSubstr("this build is for AMD cards; install its cu128 build"));
}

TEST_F(Installed, OffersNoOverrideThatIsUnsafeOrIdle) {
  files.write("libggml-hip.so", hip_library({"gfx1030", "gfx1100"}));
  EXPECT_EQ(on("gfx1103").override, std::nullopt);
  EXPECT_THAT(on("gfx1103").sentence, HasSubstr("can use registers that this chip lacks"));
  files.write("ggml-hip.dll", pe({{".hip_fat", bundle({"gfx1030"})}}));
  EXPECT_THAT(on("gfx1031").sentence, HasSubstr("does nothing on Windows"));
}

TEST_F(Installed, NeedsRocblasKernelsToo) {
  files.write("lib/libtorch_hip.so", hip_library({"gfx10-3-generic", "gfx1010"}));
  for (const char* name : {"TensileLibrary_lazy_gfx1030.dat", "Kernels.so-000-gfx1010-xnack-.hsaco"})
    files.write(std::string("lib/rocblas/library/") + name, "");
  files.write("lib/hipblaslt/library/TensileLibrary_lazy_gfx942.dat", "");
  EXPECT_TRUE(on("gfx1030").runs);
  EXPECT_EQ(on("gfx1031").override, "10.3.0");
  EXPECT_THAT(on("gfx1010").sentence, HasSubstr("rocBLAS's folder of kernels has no code"));
  EXPECT_EQ(read_framework({files.path("lib/libtorch_hip.so")}).files.size(), 2) << "they are found beside the library";
}

TEST_F(Installed, FollowsALibraryToItsKernelPacks) {
  files.write("lib/libtorch_hip.so", elf({{".hip_fatbin", std::string(64, '\0')},
                                          {".rocm_kpack_ref", kpack_reference("../.kpack/torch_@GFXARCH@.kpack")}}));
  EXPECT_FALSE(on("gfx1100").runs);
  files.write(".kpack/torch_gfx1100.kpack", "");
  files.write(".kpack/torch_gfx120X.kpack", kpack({"gfx1200", "gfx1201"}));
  files.write(".kpack/other_gfx1030.kpack", "");
  EXPECT_TRUE(on("gfx1100").runs);
  EXPECT_TRUE(on("gfx1201").runs);
  EXPECT_FALSE(on("gfx1030").runs);
}

TEST_F(Installed, IsJudgedByItsOwnLibrary) {
  files.write("torch/lib/libtorch_cuda.so", cuda_library({"sm_75", "sm_86"}));
  files.write("nvidia/lib/libcublas.so.13", cuda_library({"sm_86", "sm_120"}));
  EXPECT_FALSE(on("sm_120").runs);
  EXPECT_TRUE(on("sm_75").runs);
  EXPECT_THAT(on("sm_75").lacking, ElementsAre(HasSubstr("libcublas")));
  EXPECT_THAT(on("sm_61").sentence, HasSubstr("install its cu126 build"));
}

TEST_F(Installed, NamesEachFrameworkThatRuns) {
  files.write("jax_plugins/xla_cuda_plugin.so", cuda_library({"sm_90"}));
  files.write("torch/lib/libtorch_cuda.so", cuda_library({"sm_90"}));
  EXPECT_EQ(on("sm_90").sentence, "JAX runs on sm_90. PyTorch runs too.");
  files.write("torch/lib/libtorch_cuda.so", cuda_library({"compute_80"}));
  EXPECT_THAT(on("sm_90").sentence, HasSubstr("PyTorch runs too, after the driver has compiled its compute_80 code"));
}

TEST_F(Installed, IsMisledByNeitherStrayNorSpecialModules) {
  files.write("libx.so", elf({{".nv_fatbin", repeated(fat_binary({"sm_75", "sm_80", "sm_90"}), 10) +
                                                 fat_binary({"sm_70", "sm_75", "sm_80", "sm_90"}) +
                                                 repeated(fat_binary({"sm_90a"}), 29)}}));
  EXPECT_THAT(on("sm_70").sentence, HasSubstr("does not run on sm_70: it has code for this GPU in only 1 of its 40"));
  EXPECT_TRUE(on("sm_75").runs);
  EXPECT_DOUBLE_EQ(on("sm_75").share, 11.0 / 40);
  files.write("libx.so",
              elf({{".nv_fatbin", repeated(fat_binary({"sm_86"}), 20) + fat_binary({"sm_75", "sm_86", "sm_90"})}}));
  EXPECT_FALSE(on("sm_75").runs);
}

TEST_F(Installed, IsNotAnsweredForByWhatAnotherBuildLeftBehind) {
  files.write("nvidia/libcublas.so.12", cuda_library({"sm_86"}));
  files.write("torch/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat", "");
  files.write("~orch/lib/libtorch_hip.so", hip_library({"gfx1030"}));
  files.write("torch/lib/libtorch_cpu.so", elf({}));
  EXPECT_THAT([&] { (void)on("sm_86"); }, ThrowsMessage<InputError>(HasSubstr("is a build for the CPU")));
  files.write("torch/lib/libtorch_cuda.so", "");
  EXPECT_THAT([&] { (void)on("sm_86"); }, ThrowsMessage<InputError>(HasSubstr("libtorch_cuda.so' has none")));
  files.write("torch/lib/libtorch_cuda.so", cuda_library({"sm_86"}));
  EXPECT_THAT(on("gfx1030").sentence, HasSubstr("this build is for NVIDIA cards"));
}

TEST_F(Installed, NeedsADriverThatKnowsItsPtxOrAnotherBuildBesideIt) {
  files.write("ollama/cuda_v13/libggml-cuda.so", elf({{".nv_fatbin", fat_binary({"compute_75"}, 90)}}));
  EXPECT_TRUE(on("sm_86", "CUDA 13.0").runs);
  EXPECT_THAT(on("sm_86", "CUDA 12.4").sentence, HasSubstr("install a driver for CUDA 13.0 or later"));
  files.write("ollama/cuda_v12/libggml-cuda.so", cuda_library({"sm_50", "sm_86"}));
  EXPECT_TRUE(on("sm_86", "CUDA 12.4").runs);
  EXPECT_THAT(on("sm_52").sentence, HasSubstr("Ollama runs on sm_52"));
}

TEST_F(Installed, NeedsADriverForTheRuntimeThatItLinksTo) {
  const std::string needed = little_endian(1, 8) + little_endian(1, 8);
  files.write("libonnxruntime_providers_cuda.so", elf({{".nv_fatbin", fat_binary({"sm_86"}, 0)},
                                                       {".dynamic", needed},
                                                       {".dynstr", std::string(1, '\0') + "libcudart.so.12" + '\0'}}));
  EXPECT_TRUE(on("sm_86", "CUDA 12.0").runs);
  EXPECT_THAT(on("sm_86", "CUDA 11.8").sentence, HasSubstr("install a driver for CUDA 12.0 or later"));
}

TEST_F(Installed, RunsThroughItsFallbackBuild) {
  files.write("cuda/bins/libggml-cuda.so", cuda_library({"sm_86"}));
  EXPECT_THAT(on("sm_61").sentence, HasSubstr("a build for CUDA 12 or older"));
  files.write("cuda-ext/bins/fallback/libggml-cuda.so", cuda_library({"compute_61"}));
  EXPECT_TRUE(on("sm_61").runs);
  EXPECT_THAT(on("sm_61").sentence, HasSubstr("in the folder fallback"));
}

TEST_F(Installed, DoesNotCountModulesForOneOtherGpuAsLacking) {
  files.write("libonnxruntime_providers_cuda.so",
              elf({{".nv_fatbin",
                    repeated(fat_binary({"sm_75", "sm_86", "sm_90"}), 3) + repeated(fat_binary({"sm_90a"}), 3)}}));
  EXPECT_EQ(on("sm_86").sentence, "ONNX Runtime runs on sm_86.");
}

TEST_F(Installed, LeavesOutADamagedFileUnlessItDecides) {
  const std::string cut = cuda_library({"sm_86"}).substr(0, 100);
  files.write("test/broken.so", cut);
  EXPECT_THAT([&] { (void)on("sm_86"); }, ThrowsMessage<InputError>(HasSubstr("broken.so' was left out")));
  files.write("libgood.so", cuda_library({"sm_86"}));
  EXPECT_THAT(read_framework({files.path()}).notes, ElementsAre(HasSubstr("broken.so")));
  files.write("libtorch_cuda.so", cut);
  EXPECT_THAT([&] { (void)on("sm_86"); }, ThrowsMessage<InputError>(HasSubstr("libtorch_cuda.so': it is damaged")));
}

}  // namespace
}  // namespace vramwalk::test
