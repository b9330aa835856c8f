// From an action to its code.
#pragma once

#include "kernels/turns.h"
#include "kernels/walk.h"

namespace vramwalk::kernels {

template <Action kAction, u32 kLoads = kLoadsInFlight, class Block>
VRAMWALK_INLINE void run(Block& block, const Memory& memory, const WalkArguments& arguments) {
  if constexpr (kAction > kLastStreaming) {
    TurnTaker<kAction, Block>(block, memory, arguments).run();
  } else if (kAction <= Action::rewrite && arguments.pattern.plain != 0) {
    Walker<kAction, PlainData, Block, kLoads>(block, memory, arguments).run();
  } else {
    Walker<kAction, HashedData, Block, kLoads>(block, memory, arguments).run();
  }
}

// For the host, where the action is known only at run time.
template <class Block>
VRAMWALK_INLINE void run(Action action, Block& block, const Memory& memory, const WalkArguments& arguments) {
#define VRAMWALK_CASE(name) \
  case Action::name: run<Action::name>(block, memory, arguments); break;
  switch (action) { VRAMWALK_ACTIONS(VRAMWALK_CASE) }
#undef VRAMWALK_CASE
}

}  // namespace vramwalk::kernels
