// The memory family's kernels for CUDA and HIP. Pointers are parameters of their own, so that compilers
// know them to be global memory.
#include "kernels/memory/dispatch.h"

namespace vramwalk::kernels {

// Unless it is told that few blocks on a multiprocessor will do, NVIDIA's compiler saves registers by issuing only four
// of eight loads at a time. Zero leaves the choice to it.
#define VRAMWALK_DEFINE(name, action, loads, least_blocks)                                                       \
  VRAMWALK_KERNEL(kBlockThreads, least_blocks)                                                                   \
  void name(Vector* data, const Vector* source, Totals* totals, ErrorBucket* buckets, WalkArguments arguments) { \
    GpuBlock<kBlockThreads> block;                                                                               \
    run<Action::action, loads>(block, {data, source, totals, buckets}, arguments);                               \
  }
#define VRAMWALK_ENTRY_POINT(action, number) VRAMWALK_DEFINE(vramwalk_##action, action, kLoadsInFlight, 0)
#define VRAMWALK_ENTRY_POINT_8(action, number) VRAMWALK_DEFINE(vramwalk_##action##_8, action, kMostLoadsInFlight, 2)

VRAMWALK_ACTIONS(VRAMWALK_ENTRY_POINT)
VRAMWALK_STREAMING_ACTIONS(VRAMWALK_ENTRY_POINT_8)

}  // namespace vramwalk::kernels
