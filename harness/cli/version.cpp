#include <fmt/core.h>

#include "cli/commands.h"
#include "core/text.h"
#include "core/version.h"
#include "device/images.h"

namespace vramwalk {

std::string version_text() {
  std::vector<std::string> nvidia;
  std::vector<std::string> amd;
  for (const Image& image : built_in_images()) {
    if (!image.target.starts_with("spirv")) (image.target.starts_with("gfx") ? amd : nvidia).emplace_back(image.target);
  }
  const auto list = [](const std::vector<std::string>& targets) {
    return targets.empty() ? "none" : joined(targets, " ");
  };
  return fmt::format(
      "vramwalk {} (commit {})\nNVIDIA kernels: {}\nAMD kernels: {}\nVulkan kernels: SPIR-V for Vulkan 1.1", kVersion,
      built_from_commit(), list(nvidia), list(amd));
}

}  // namespace vramwalk
