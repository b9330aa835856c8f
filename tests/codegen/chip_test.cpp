// The machine code of the chip's kernels has every instruction that their rates are worked out from, and uses the units
// that they are named after. A spill would test VRAM instead.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "base/text.h"
#include "codegen/images.h"
#include "kernels/chip/abi.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;

// What one multiply-add of the source becomes: so many instructions that match a regular expression.
struct Lowering {
  std::string pattern;
  size_t instructions = 1;
};

using Lowerings = std::map<std::string, Lowering>;  // by kernel

Lowerings lowerings_on_nvidia(u64 card) {
  // Before Volta, a product of 32 bits takes three of 16.
  Lowerings all{
      {"fp32", {"FFMA"}}, {"fp64", {"DFMA"}}, {"integer", card < 70 ? Lowering{"XMAD", 3} : Lowering{"IMAD "}}};
  if (card >= 53) all["fp16"] = {R"(HFMA2\S* R\d+, R\d)"};  // and not one that only loads a constant
  if (card >= 75) {
    all["matrix_fp16"] = {card == 75 ? R"(HMMA\.1688\.F32 )" : R"(HMMA\.16816\.F32 )"};
    all["matrix_int8"] = {card == 75 ? R"(IMMA\.8816)" : R"(IMMA\.16832)"};
  }
  if (card >= 80) {
    all["matrix_bf16"] = {R"(HMMA\.16816\.F32\.BF16)"};
    all["matrix_tf32"] = {R"(HMMA\.1688\.F32\.TF32)"};
    all["matrix_fp64"] = {R"(DMMA\.8x?8x?4)"};
  }
  if (card == 89 || card >= 120) all["matrix_fp8"] = {R"(QMMA\.16832\.F32\.E4M3)"};
  return all;
}

Lowerings lowerings_on_amd(const std::string& card) {
  const bool lacks_packed_fp16 = card.starts_with("gfx8");
  Lowerings all{{"fp16", lacks_packed_fp16 ? Lowering{"v_fma_f16", 2} : Lowering{"v_pk_fmac?_f16"}},
                {"fp32", {kFp32Products}},
                {"fp64", {"v_fmac?_f64"}},
                {"integer", {"v_m(ul_lo|ad(_co|_nc)?_u64|ad)_u32"}}};
  const bool is_cdna_3 = card.starts_with("gfx94");
  const bool is_cdna = is_cdna_3 || card == "gfx908" || card == "gfx90a" || card == "gfx950";
  if (is_cdna || card.starts_with("gfx11") || card.starts_with("gfx120")) {
    all["matrix_fp16"] = {R"(v_(mfma|wmma)_f32_16x16x16_?f16)"};
    all["matrix_bf16"] = {R"(v_(mfma|wmma)_f32_16x16x\d+_?bf16)"};
    all["matrix_int8"] = {R"(v_(mfma|wmma)_i32_16x16x\d+_?iu?8)"};
  }
  if (is_cdna) all["matrix_fp32"] = {"v_mfma_f32_16x16x4_?f32"};
  if (is_cdna && card != "gfx908") all["matrix_fp64"] = {"v_mfma_f64"};
  if (is_cdna_3) all["matrix_tf32"] = {"v_mfma.*xf32"};
  if (is_cdna_3 || card == "gfx950" || card.starts_with("gfx120")) all["matrix_fp8"] = {"v_(mfma|wmma).*fp8"};
  return all;
}

bool has_match(const Listing& kernel, const RE2& pattern) {
  return std::ranges::any_of(kernel.code,
                             [&](const Instruction& each) { return RE2::PartialMatch(each.text, pattern); });
}

class ChipCode : public ::testing::TestWithParam<Build> {};

TEST_P(ChipCode, IsWholeNativeAndStaysInRegisters) {
  const Build& build = GetParam();
  const auto image = disassemble("chip", build);
  if (image.empty()) GTEST_SKIP() << "there is no disassembler";

  Lowerings lowerings = build.is_amd() ? lowerings_on_amd(build.card) : lowerings_on_nvidia(build.capability());
  const bool heats_with_matrices = lowerings.contains("matrix_fp16");
  lowerings["heat"] = lowerings.at(heats_with_matrices ? "matrix_fp16" : "fp32");
  for (const auto& [name, lowering] : lowerings) {
    ASSERT_TRUE(image.contains(name)) << name;
    const bool is_matrix = name.starts_with("matrix") || (name == "heat" && heats_with_matrices);
    const size_t operands = is_matrix ? kernels::kMatrixOperands : kernels::kScalarOperands;
    const size_t step = operands * operands * lowering.instructions;
    // ptxas may give the loop of single steps a third, which takes four at a time.
    const size_t unrolled = kernels::kUnrolledSteps * step;
    EXPECT_THAT(counts_in_inner_loops(image.at(name), lowering.pattern),
                ::testing::AnyOf(ElementsAre(step, unrolled), ElementsAre(step, 4 * step, unrolled)))
        << name << ": " << lowering.pattern;
  }

  for (const auto& [name, kernel] : image) {
    EXPECT_TRUE(lowerings.contains(name) || name == "shared_memory" || name == "registers" || name == "loads" ||
                name == "stores")
        << name << " is not counted";
    for (const Instruction& each : kernel.code) {
      EXPECT_FALSE(each.is_spill()) << name << ": " << each.text;
      EXPECT_FALSE(each.is_load() && name != "loads" && name != "heat") << name << " reads memory: " << each.text;
    }
  }
  EXPECT_TRUE(has_match(image.at("shared_memory"), RE2("LDS|ds_(read|load)")));
  EXPECT_TRUE(has_match(image.at("loads"), RE2("LDG.*128|(global|flat)_load")));
  EXPECT_GT(image.at("registers").registers, kernels::kHeldRegisters);
}

INSTANTIATE_TEST_SUITE_P(Target, ChipCode, ::testing::ValuesIn(builds_of("chip")),
                         [](const auto& build) { return build.param.name(); });

}  // namespace
}  // namespace vramwalk
