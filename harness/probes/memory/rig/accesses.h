// The host's side of the kernels that make narrow, strided and shuffled accesses.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// Every element of `bytes` once: `stride_bytes` apart, or with no stride in a random permutation.
kernels::Order order_over(u64 bytes, u32 width, u64 stride_bytes, u32 key);

// Runs all the accesses of `whole`, in as many launches as keep each one short. Returns their checksum and time.
Outcome run_scattered(MemoryContext& context, const Step& whole);

// The width of each access, and the order of their addresses.
struct Access {
  u32 width = 0;
  u64 stride_bytes = 0;  // zero for a random permutation
};

// Throws Unproved unless the kernels for this access compute what the host does. Overwrites the start of `first`.
void prove_access_kernels(MemoryContext& context, const Access& access, Range first);

// Writes and reads a range in one such way. Its kernels must have been proved.
class AccessTest {
 public:
  // `pieces` are those of `range`, each of which one launch may span. There must be one at least.
  AccessTest(MemoryContext& context, const Access& access, Range range, std::vector<Range> pieces);

  // A streaming check follows, which places errors.
  void write(const Pattern& pattern);
  // Compares a checksum with that of the last write. Returns the device's seconds.
  double read(bool from_dram = true);

  // A checksum that is wrong beside a known error is not reported again, so only this tells of it.
  [[nodiscard]] bool has_misread() const { return has_misread_; }

 private:
  Outcome run(Action action, Range piece, bool from_dram);

  MemoryContext& context_;
  Access access_;
  Range range_;
  std::vector<Range> pieces_;
  Pattern pattern_{};
  std::vector<u64> checksums_;  // of each piece
  bool has_misread_ = false;
};

}  // namespace vramwalk
