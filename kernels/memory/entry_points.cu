// The memory family's kernels for CUDA and HIP. Pointers are parameters of their own, so that compilers
// know them to be global memory.
#include "kernels/memory/dispatch.h"

namespace vramwalk::kernels {

// The blocks that must fit on one of NVIDIA's multiprocessors, which limits the compiler's registers. A thread has
// nothing in flight while it compares, so the fastest cards need 128 KiB in flight on each: 4 blocks with 8 loads.
// Left to itself (zero), the compiler would issue only four of eight loads at a time.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr u32 kBlocksThatCompare = 4;  // Turing holds no more
#else
constexpr u32 kBlocksThatCompare = 5;
#endif
template <Action kAction>
constexpr u32 kLeastBlocks = compares(kAction) ? kBlocksThatCompare : 0;
template <Action kAction>
constexpr u32 kLeastBlocksOf8 = kAction == Action::compute ? 2 : 4;

#define VRAMWALK_DEFINE(name, action, loads, least_blocks)                                                       \
  VRAMWALK_KERNEL(kBlockThreads, least_blocks)                                                                   \
  void name(Vector* data, const Vector* source, Totals* totals, ErrorBucket* buckets, WalkArguments arguments) { \
    GpuBlock<kBlockThreads> block;                                                                               \
    run<Action::action, loads>(block, {data, source, totals, buckets}, arguments);                               \
  }
#define VRAMWALK_ENTRY_POINT(action, number) \
  VRAMWALK_DEFINE(vramwalk_##action, action, kLoadsInFlight, kLeastBlocks<Action::action>)
#define VRAMWALK_ENTRY_POINT_8(action, number) \
  VRAMWALK_DEFINE(vramwalk_##action##_8, action, kMostLoadsInFlight, kLeastBlocksOf8<Action::action>)

VRAMWALK_ACTIONS(VRAMWALK_ENTRY_POINT)
VRAMWALK_STREAMING_ACTIONS(VRAMWALK_ENTRY_POINT_8)

}  // namespace vramwalk::kernels
