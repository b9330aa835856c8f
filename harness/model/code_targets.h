// The names of GPU targets, and which card runs the code of which.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/framework.h"

namespace vramwalk {

// 86 for sm_86, sm_86a or compute_86. Nothing for any other vendor's target.
std::optional<u64> capability_of(std::string_view target);

// Of a Jetson, which shares no machine code with other GPUs.
bool is_tegra(u64 capability);

// gfx90a for gfx90a:xnack-.
std::string bare_target(std::string_view target);

// Bare and each once: NVIDIA's machine code, then its PTX, then AMD's, each from the oldest.
std::vector<std::string> targets_of(const CodeFile& file);

// A card's target as a user writes it, such as sm_86, 8.6, gfx1031 or gfx90a:xnack+. Throws InputError.
std::string parse_card_target(const std::string& text);

// Whether the driver loads code for `target` on that card, with no override.
bool loads_on(std::string_view target, std::string_view card);

// The oldest version of CUDA that the file can have been built with, as 129 for 12.9. Zero where it does not show.
u32 toolkit_version_of(const CodeFile& file);
// The first version of CUDA whose driver compiles that version of PTX: 129 for 88.
u32 cuda_version_for_ptx(u32 ptx_version);

}  // namespace vramwalk
