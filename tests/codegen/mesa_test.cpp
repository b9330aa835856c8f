// The shaders as RADV and ANV compile them, under the unmodified program. Their cards run nothing.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <re2/re2.h>
#include <sys/wait.h>

#include <cstdlib>
#include <span>

#include "base/text.h"
#include "codegen/listing.h"
#include "device/commands.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

using kernels::Action;

struct MesaCard {
  const char* name;      // for RADV, as its shim knows the card
  const char* intel_id;  // for ANV
  bool is_discrete;
  std::string_view types;  // of arithmetic, beside integers and fp32
};

// In the order in which the program compiles them.
struct Pipeline {
  Action action;
  bool is_plain;
  u32 loads;
};

std::vector<Pipeline> streaming_pipelines() {
  std::vector<Pipeline> pipelines;
  for (const u32 loads : {kernels::kLoadsInFlight, kernels::kMostLoadsInFlight}) {
    for (const auto& [action, name] : kMemoryKernels) {
      if (kernels::is_streaming(action)) pipelines.push_back({action, false, loads});
      if (kernels::takes_plain_data(action)) pipelines.push_back({action, true, loads});
    }
  }
  return pipelines;
}

// Five kernels, and two of them again for elements of one byte and of two.
constexpr size_t kScatteredPipelines = 10;

constexpr const char* kSpills = R"((Spilled .GPRs|Scratch size): [1-9]|[1-9]\d*:\d+ spills)";

// The instruction that a test of arithmetic is about, and how many of it one step takes.
struct MesaLowering {
  std::string pattern;
  size_t step;
};

// In the order in which the program compiles them.
std::vector<MesaLowering> lowerings_of(const MesaCard& card) {
  constexpr size_t kScalar = size_t{kernels::kScalarOperands} * kernels::kScalarOperands;
  constexpr size_t kMatrix = size_t{kernels::kMatrixOperands} * kernels::kMatrixOperands;
  const bool is_intel = card.intel_id != nullptr;
  const auto has = [&](std::string_view type) { return card.types.find(type) != std::string_view::npos; };
  // Intel multiplies integers in two halves, and has no instruction for a pair of fp16.
  const size_t halves = is_intel ? 2 : 1;
  std::vector<MesaLowering> all{{R"(v_mul_lo_u32|^mul\(\d+\) +\S+D )", halves * kScalar}};
  if (has("fp16")) all.push_back({R"(v_pk_fmac?_f16|^mad\(\d+\) +\S+HF )", halves * kScalar});
  all.push_back({R"(v_(fma|fmac|mac|mad)_f32|^mad\(\d+\) +\S+>F )", kScalar});
  if (has("fp64")) all.push_back({R"(v_fma_f64|^mad\(\d+\) +\S+DF )", kScalar});
  if (!has("matrix")) return all;
  all.push_back({R"(v_wmma_f32_16x16x16_f16|^dpas\S+ +\S+F )", kMatrix});
  all.push_back({all.back().pattern, is_intel ? 1 : kMatrix});  // heat
  // AMD's instruction sums half of a row's 32 products.
  all.push_back({R"(v_wmma_i32_16x16x16_iu8|^dpas\S+ +\S+D )", (is_intel ? 1 : 2) * kMatrix});
  return all;
}

class Mesa : public ::testing::TestWithParam<MesaCard> {
 protected:
  static bool is_intel() { return GetParam().intel_id != nullptr; }

  // Returns the exit code.
  int run(const std::string& arguments) {
    const std::filesystem::path libraries = std::filesystem::path(AMDGPU_SHIM).parent_path();
    const std::string driver = is_intel() ? fmt::format("LD_PRELOAD='" PRELOADS
                                                        "/libi915_preload.so' MOCK_I915_DEVICE={} "
                                                        "MOCK_I915_VRAM_MIB={} INTEL_DEBUG=cs",
                                                        GetParam().intel_id, GetParam().is_discrete ? 8192 : 0)
                                          : fmt::format("LD_PRELOAD='" PRELOADS "/libamdgpu_preload.so:" AMDGPU_SHIM
                                                        "' AMDGPU_GPU_ID={} RADV_DEBUG=shaders,shaderstats",
                                                        GetParam().name);
    const std::string command = fmt::format(
        "cd '{0}' && env -i HOME=. VRAMWALK_SYSROOT=. MESA_LISTING=listing MESA_SHADER_CACHE_DISABLE=true "
        "LD_LIBRARY_PATH='{1}' VK_ICD_FILENAMES='{1}/../../share/vulkan/icd.d/{2}_icd.json' {3} '" VRAMWALK
        "' run --device vulkan:0 {4} >output 2>&1",
        files.path(), libraries.string(), is_intel() ? "intel" : "radeon", driver, arguments);
    return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(concurrency-mt-unsafe): there is no other thread
  }

  // The drivers also print their intermediate code, and their statistics.
  static std::vector<Listing> shaders_in(std::string_view text) {
    std::vector<Listing> shaders;
    bool is_inside = false;
    for (const std::string_view line : split(text, '\n')) {
      is_inside = is_inside && !line.starts_with("NIR ") && line != "*** SHADER STATS ***";
      if (is_inside) shaders.back().add_line(line);
      const bool is_intel_heading = line.starts_with("SIMD") && line.find(" shader: ") != std::string_view::npos;
      if (line != "disasm:" && !is_intel_heading) continue;
      is_inside = true;
      shaders.emplace_back();
    }
    return shaders;
  }

  static void check_streaming_loop(const Listing& shader, const Pipeline& pipeline) {
    const Action action = pipeline.action;
    const std::string name =
        fmt::format("{}{}_{}", kernel_name(action), pipeline.is_plain ? "_plain" : "", pipeline.loads);
    const size_t loads = kernels::fills(action) ? 0 : pipeline.loads;
    const bool stores = kernels::fills(action) || action == Action::rewrite || action == Action::copy;
    const std::vector<Loop> loops = streaming_loops(shader, loads, stores ? pipeline.loads : 0);
    ASSERT_EQ(loops.size(), 1) << name << " has no loop of so many wide accesses";
    // ANV saves registers by waiting for some loads early. Two for each thread are several times what its cards need.
    EXPECT_GE(loads_in_flight(shader, loops[0]), is_intel() ? std::min<size_t>(loads, 2) : loads) << name;
    const auto count =
        std::ranges::count_if(loops[0], [&](size_t at) { return shader.code[at].is_vector_arithmetic(); });
    const double per_word = ratio(static_cast<u64>(count), u64{kernels::kVectorWords} * pipeline.loads);
    fmt::print("Hot loop: {} {} {:.1f} vector instructions a word\n", GetParam().name, name, per_word);
    // Fewer would mean that the way through the loop has skipped the work.
    EXPECT_GE(per_word, action == Action::read ? 0.5 : 2.5) << name;
    // The first is all arithmetic. The second runs once in a test, and is never timed.
    if (action != Action::compute && action != Action::fill_and_sum) {
      // The UHD 770 has no sum of three.
      EXPECT_LE(per_word, is_intel() && !GetParam().is_discrete ? 11 : 10) << name;
    }
  }

  // A round multiplies and adds three times for each word. The ragged end has a loop of its own.
  static void check_arithmetic(const Listing& shader) {
    constexpr size_t kOfAVector = size_t{3} * kernels::kVectorWords;
    EXPECT_THAT(counts_in_inner_loops(shader, R"(v_(mul|mad|mac)_f32|^(mul|mad)\(\d+\) +\S+F )"),
                ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(kOfAVector)));
    EXPECT_THAT(counts_in_inner_loops(shader, R"(v_(add|sub|subrev|mad|mac)_f32|^(add|mad)\(\d+\) +\S+F )"),
                ::testing::AllOf(::testing::SizeIs(2), ::testing::Each(::testing::Ge(kOfAVector))));
  }

  test::Scratch files;
};

TEST_P(Mesa, CompilesEveryPipelineWellAndTakesTheRightHeap) {
  if (std::string_view(AMDGPU_SHIM).ends_with("NOTFOUND")) GTEST_SKIP() << "there is no build/mesa; .ci/run unpacks it";
  // A driver that runs nothing is no fault of the card, with or without memory of its own.
  EXPECT_EQ(run("quick"), 3);
  EXPECT_THAT(files.read("output"), ::testing::HasSubstr("the kernels do not run on this device"));

  const std::string text = files.read("listing");
  EXPECT_FALSE(RE2::PartialMatch(text, kSpills));
  const std::vector<Listing> shaders = shaders_in(text);
  const std::vector<Pipeline> pipelines = streaming_pipelines();
  ASSERT_EQ(shaders.size(), pipelines.size() + kScatteredPipelines);
  for (size_t index = 0; index < pipelines.size(); ++index) {
    if (pipelines[index].action == Action::compute) check_arithmetic(shaders[index]);
    check_streaming_loop(shaders[index], pipelines[index]);
  }

  if (!is_intel()) {
    EXPECT_EQ(run("links"), 3);
  }

  // The counters' buffer is taken as the arena is. It and the staging buffer are known by their sizes.
  if (!GetParam().is_discrete) return;
  EXPECT_TRUE(RE2::PartialMatch(text, R"(Buffer: 58\d{4} card\n)"));
  EXPECT_TRUE(RE2::PartialMatch(text, R"(Buffer: 8388608 host\n)"));
}

TEST_P(Mesa, KeepsEveryInstructionOfTheChipsTests) {
  if (std::string_view(AMDGPU_SHIM).ends_with("NOTFOUND")) GTEST_SKIP() << "there is no build/mesa; .ci/run unpacks it";
  EXPECT_EQ(run("chip --out run"), 3);
  EXPECT_THAT(files.read("output"), ::testing::HasSubstr("the kernels do not run on this device"));
  const std::string text = files.read("listing");
  EXPECT_FALSE(RE2::PartialMatch(text, kSpills)) << "a spill would test the memory instead";

  const std::vector<Listing> all = shaders_in(text);
  const auto shaders = std::span(all).subspan(streaming_pipelines().size() + kScatteredPipelines);
  const std::vector<MesaLowering> lowerings = lowerings_of(GetParam());
  constexpr size_t kOfStorage = 3;
  ASSERT_EQ(shaders.size(), kOfStorage + lowerings.size());
  EXPECT_THAT(counts_in_inner_loops(shaders[0], R"(ds_(read|load)|slm.*load|load.*slm|untyped surface read)"),
              ::testing::ElementsAre(1));
  EXPECT_THAT(streaming_loops(shaders[1], 1, 0), ::testing::SizeIs(1));
  for (size_t index = kOfStorage; const auto& [pattern, step] : lowerings) {
    EXPECT_THAT(counts_in_inner_loops(shaders[index++], pattern),
                ::testing::IsSupersetOf({step, kernels::kUnrolledSteps * step}))
        << pattern;
  }

  // No memory is left out of a card's size, and one buffer reaches past 3.5 GiB.
  u64 bytes = 0;
  u64 largest = 0;
  ASSERT_TRUE(RE2::PartialMatch(files.read("run/journal.jsonl"),
                                R"("memory_bytes":(\d+).*?"allocation_limit_bytes":(\d+))", &bytes, &largest));
  EXPECT_GT(largest, 4000 * kMiB);
  if (GetParam().name == std::string_view("polaris10")) {
    EXPECT_EQ(bytes, 8 * kGiB);
  }
}

INSTANTIATE_TEST_SUITE_P(Card, Mesa,
                         ::testing::Values(MesaCard{"polaris10", nullptr, true, "fp64"},
                                           MesaCard{"vega10", nullptr, true, "fp16 fp64"},
                                           MesaCard{"navi21", nullptr, true, "fp16 fp64"},
                                           MesaCard{"navi31", nullptr, true, "fp16 fp64 matrix"},
                                           MesaCard{"raphael_mendocino", nullptr, false, "fp16 fp64"},
                                           MesaCard{"arc_a770", "56a0", true, "fp16 matrix"},
                                           MesaCard{"arc_b580", "e20b", true, "fp16 fp64 matrix"},
                                           MesaCard{"uhd_770", "4680", false, "fp16"}),
                         [](const auto& card) { return std::string(card.param.name); });

}  // namespace
}  // namespace vramwalk
