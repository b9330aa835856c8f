// The kernels that the CUDA and HIP images export. Pointers are parameters of their own, so that compilers
// know them to be global memory.
#include "kernels/dispatch.h"

namespace vramwalk::kernels {

#define VRAMWALK_ENTRY_POINT(action)                                                                                 \
  VRAMWALK_KERNEL(kBlockThreads)                                                                                     \
  void vramwalk_##action(Vector* data, const Vector* source, Totals* totals, Cell* cells, WalkArguments arguments) { \
    GpuBlock<kBlockThreads> block;                                                                                   \
    run<Action::action>(block, {data, source, totals, cells}, arguments);                                            \
  }

VRAMWALK_ACTIONS(VRAMWALK_ENTRY_POINT)

}  // namespace vramwalk::kernels
