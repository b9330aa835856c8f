// What the death of a worker says of its card.
#pragma once

#include "core/event.h"

namespace vramwalk {

enum class EndCause : std::uint8_t {
  unrelated,  // to any card
  fault,
  memory_error,  // that ECC could not correct, after which the driver resets the card
  hang,
  other_card,  // ROCm ends every process that has a card open when that card is reset
};

// `in_flight`: it had work on the card. `has_arena`: it had begun to test.
EndCause cause_of(const WorkerEnded& end, const DeviceInfo& device, bool in_flight, bool has_arena);

}  // namespace vramwalk
