// The kernels that the CUDA and HIP images export. Pointers are parameters of their own, so that compilers
// know them to be global memory.
#include "kernels/walk.h"

namespace vramwalk::kernels {

#define VRAMWALK_ENTRY_POINT(action)                                                                           \
  VRAMWALK_KERNEL void vramwalk_##action(Vector* data, Totals* totals, Cell* cells, WalkArguments arguments) { \
    GpuBlock block;                                                                                            \
    walk<Action::action>(block, data, totals, cells, arguments);                                               \
  }

VRAMWALK_ENTRY_POINT(fill)
VRAMWALK_ENTRY_POINT(check)
VRAMWALK_ENTRY_POINT(rewrite)
VRAMWALK_ENTRY_POINT(checksum)

}  // namespace vramwalk::kernels
