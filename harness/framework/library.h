// Finds the GPU code in one file, by its headers alone.
#pragma once

#include "framework/file_part.h"
#include "model/framework.h"

namespace vramwalk {

// The GPU code of one library, and where it looks for more.
struct LibraryCode {
  std::vector<CodeFile> code;  // one for each vendor that it has code for, with no path
  std::vector<std::string> kpack_search_paths;
  bool is_for_windows = false;
};

// `file` is a library, a program, an object file, a fat binary or a bundle. Any other has no code. Throws InputError.
LibraryCode read_library(const FilePart& file);

}  // namespace vramwalk
