// From an action to its code.
#pragma once

#include "kernels/memory/scattered.h"
#include "kernels/memory/walk.h"

namespace vramwalk::kernels {

// nvcc lets device code read a constant of the host's, but not call its function.
template <Action kAction>
inline constexpr bool kIsStreaming = is_streaming(kAction);
template <Action kAction>
inline constexpr bool kTakesPlainData = takes_plain_data(kAction);

template <Action kAction, u32 kLoads = kLoadsInFlight, class Block>
VRAMWALK_INLINE void run(Block& block, const Memory& memory, const WalkArguments& arguments) {
  if constexpr (!kIsStreaming<kAction>) {
    ScatteredAccess<kAction, Block>(block, memory, arguments).run();
  } else if (kTakesPlainData<kAction> && arguments.pattern.plain != 0) {
    Walker<kAction, PlainData, Block, kLoads>(block, memory, arguments).run();
  } else {
    Walker<kAction, HashedData, Block, kLoads>(block, memory, arguments).run();
  }
}

// For the host, where the action is known only at run time.
template <class Block>
VRAMWALK_INLINE void run(Action action, Block& block, const Memory& memory, const WalkArguments& arguments) {
#define VRAMWALK_CASE(name, number) \
  case Action::name: run<Action::name>(block, memory, arguments); break;
  switch (action) { VRAMWALK_ACTIONS(VRAMWALK_CASE) }
#undef VRAMWALK_CASE
}

}  // namespace vramwalk::kernels
