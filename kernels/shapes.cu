// For the benchmarks alone: the main kernels with other block sizes and numbers of loads in flight.
#include "kernels/walk.h"

namespace vramwalk::kernels {

#define VRAMWALK_SHAPED(action, threads, loads)                                                                   \
  VRAMWALK_KERNEL(threads)                                                                                        \
  void vramwalk_##action##_##threads##x##loads(Vector* data, const Vector* source, Totals* totals, Cell* cells,   \
                                               WalkArguments arguments) {                                         \
    GpuBlock<threads> block;                                                                                      \
    Walker<Action::action, HashedData, GpuBlock<threads>, loads>(block, {data, source, totals, cells}, arguments) \
        .run();                                                                                                   \
  }
#define VRAMWALK_EACH_LOADS(action, threads) \
  VRAMWALK_SHAPED(action, threads, 2) VRAMWALK_SHAPED(action, threads, 4) VRAMWALK_SHAPED(action, threads, 8)
#define VRAMWALK_EACH_SHAPE(action) \
  VRAMWALK_EACH_LOADS(action, 128) VRAMWALK_EACH_LOADS(action, 256) VRAMWALK_EACH_LOADS(action, 512)

VRAMWALK_EACH_SHAPE(fill)
VRAMWALK_EACH_SHAPE(check)
VRAMWALK_EACH_SHAPE(rewrite)

}  // namespace vramwalk::kernels
