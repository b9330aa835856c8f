// For tests: a mock card, and the real HIP runtime that drives it.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "base/text.h"
#include "model/platform.h"

namespace vramwalk::test {

struct HipRuntime {
  std::string_view name;
  std::string_view folder;  // empty where the build did not find it
  std::string_view why_missing;
};

// Debian 12's is 5.2, which knows no chip after gfx1035.
inline constexpr HipRuntime kSystemHip{"system_hip", SYSTEM_HIP_FOLDER, "there is no libamdhip64"};
inline constexpr HipRuntime kHip6{"hip6", HIP_6_FOLDER,
                                  "there is no HIP 6 in build/rocm; .ci/run shows how to install it"};

// A stand-in for HIP never reports this name.
inline constexpr std::string_view kMockCardName = "Mock Radeon";

struct MockCard {
  std::string_view chip;  // or several, with commas between
  HipRuntime runtime;

  [[nodiscard]] std::string name() const { return fmt::format("{}_{}", chip, runtime.name); }

  // Shell text to put before a command. `libraries` are folders to search after the runtime's.
  [[nodiscard]] std::string launcher(std::string_view libraries = "") const {
    const std::string path = fmt::format("{}{}{}", runtime.folder, libraries.empty() ? "" : ":", libraries);
    return fmt::format("{} {} env LD_LIBRARY_PATH={}", shell_word(Platform::linux_, WITH_CARDS), chip,
                       shell_word(Platform::linux_, path));
  }
};

}  // namespace vramwalk::test
