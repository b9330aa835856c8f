// The GPU code in an installed framework, and whether a card can run it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enum.h"
#include "base/fields.h"
#include "base/range.h"

namespace vramwalk {

// The container in which a file holds its GPU code.
VRAMWALK_ENUM(CodeFormat, fat_binary, offload_bundle, kpack, tensile)

// A module is the code of one source file. The modules of one library need not all have the same targets.
struct Modules {
  std::vector<std::string> targets;  // AMD's with their features, as in gfx90a:xnack-
  u64 count = 0;
  bool is_stub = false;  // nvcc adds one with no kernels when it links, for its default target
};

// A library, or a folder that has a file for each target.
struct CodeFile {
  std::string path;
  CodeFormat format = CodeFormat::fat_binary;
  std::vector<Modules> modules{};
  u32 ptx_version = 0;  // the newest, as 88 for 8.8
  bool is_for_windows = false;
  std::string framework{};  // such as PyTorch, if this is its own library
  bool is_nvidias = false;  // one of CUDA's own libraries, which have mostly modules for single GPUs
  bool hides_code = false;  // it shows only the oldest target that it serves
  bool is_required = true;  // the framework does not run on a card that this has no code for
  u32 runtime_version = 0;  // of the CUDA runtime that it links to, as 120 for 12

  [[nodiscard]] bool is_for_amd() const { return format != CodeFormat::fat_binary; }
};

// The files with GPU code that were found under the user's paths.
struct Framework {
  std::vector<CodeFile> files;
  std::string hip_library{};  // the HIP runtime that it brings, if any
  std::vector<std::string> notes{};
};

// Whether a framework runs on one card.
struct CardSupport {
  std::string target;
  bool runs = false;                      // with no override, and no wrong one is set
  std::optional<std::string> override{};  // under which it does
  std::string sentence{};
  double share = 0;                    // of its modules that the card can run, in the required file with the least
  std::vector<std::string> lacking{};  // the files, required or not, that have no code for it even then
  std::string id{};                    // these two are empty for a card that is not here
  std::string name{};
  bool is_set = false;  // an override under which it runs is set already

  [[nodiscard]] bool works() const { return runs || is_set; }
};
VRAMWALK_FIELDS(CardSupport, target, runs, override, sentence, share, lacking, id, name, is_set)

}  // namespace vramwalk
