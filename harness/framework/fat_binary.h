// CUDA's fat binaries. NVIDIA does not document them; README.md, beside this file, says what the layout was checked
// against.
#pragma once

#include "framework/file_part.h"
#include "framework/module_tally.h"

namespace vramwalk {

inline constexpr std::string_view kFatBinaryMagic = "\x50\xed\x55\xba";

// Reads the one that `code` starts with, and returns its size. Raises `ptx_version` to that of its newest PTX.
u64 read_fat_binary(const FilePart& code, ModuleTally& tally, u32& ptx_version);

}  // namespace vramwalk
