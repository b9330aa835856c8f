// Where this system keeps the vendors' libraries.
#pragma once

#include <string>
#include <vector>

#include "model/platform.h"

namespace vramwalk::os {

Platform platform();

// The names under which one vendor's library may be installed.
struct DriverFiles {
  std::string name;                     // for messages
  std::vector<std::string> candidates;  // for SharedLibrary::open, best first
  std::string remedy;                   // where none loads
};

DriverFiles cuda_files();
DriverFiles hip_files();
DriverFiles vulkan_files();
DriverFiles nvml_files();

}  // namespace vramwalk::os
