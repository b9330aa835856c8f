// Runs PTX on the processor, so that the kernels can be tested as they are shipped.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/range.h"

namespace vramwalk::sim::ptx {

// The bytes of one thread's access, valid until the next call. They are at most 16, and aligned to their size.
// An atomic is a read and then a write. Whatever this throws ends the launch and reaches the caller.
using GlobalMemory = std::function<std::byte*(u64 address, u64 bytes, bool write)>;

class Program {
 public:
  // Throws std::runtime_error with the first line that it cannot read, such as an unknown instruction.
  explicit Program(std::string_view ptx_text);

  // Runs a one-dimensional grid to its end. `parameters` is the argument block, laid out as the kernel declares it.
  // Throws std::runtime_error for a launch that does not fit the kernel, and for a misaligned or stray access.
  void run(std::string_view kernel, u32 blocks, u32 threads, std::span<const std::byte> parameters,
           const GlobalMemory& memory) const;

 private:
  struct Module;
  std::shared_ptr<const Module> module_;
};

}  // namespace vramwalk::sim::ptx
