// How well the code in one file serves one card.
#pragma once

#include "model/framework.h"

namespace vramwalk {

// How many of a file's modules the card can run, and by which code.
struct FileSupport {
  const CodeFile* file = nullptr;
  bool runs = false;
  u64 modules = 0;
  u64 runnable = 0;
  u64 lacking = 0;     // of the modules that are built for many targets
  std::string code{};  // the target that the driver would choose most often

  [[nodiscard]] double share() const { return modules == 0 ? 0 : ratio(runnable, modules); }
};

// `cuda_version` is the driver's, as 124 for 12.4. Without it the driver is taken to be new enough.
FileSupport support_in(const CodeFile& file, const std::string& card, std::optional<u64> cuda_version);

}  // namespace vramwalk
