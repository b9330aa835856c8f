// The built-in images for CUDA and HIP, as machine code.
#pragma once

#include <optional>

#include "base/range.h"
#include "codegen/listing.h"

namespace vramwalk {

// An image, and the card that runs it. The two differ for PTX, which is compiled as that card's driver would.
struct Build {
  std::string image;
  std::string card;

  [[nodiscard]] std::string name() const { return image == card ? card : image + "_on_" + card; }
  [[nodiscard]] bool is_amd() const { return card.starts_with("gfx"); }
  // 90 for sm_90, and zero for AMD's.
  [[nodiscard]] u64 capability() const;
};

// Matches the instructions that multiply and add in fp32.
inline constexpr const char* kFp32Products = "FFMA|v_(dual_|pk_)?fmac?_f32";

// Every image of machine code that has been built, and the family's PTX for a card of each generation.
std::vector<Build> builds_of(const std::string& family);

// By the kernel's name without "vramwalk_". Empty where a tool is missing.
std::map<std::string, Listing> disassemble(const std::string& family, const Build& build);

}  // namespace vramwalk
