#pragma once

#include "mock_kfd/driver/clock.h"
#include "mock_kfd/driver/events.h"
#include "mock_kfd/driver/memory.h"
#include "mock_kfd/driver/resets.h"
#include "mock_kfd/shader/decoder.h"

namespace vramwalk::mock_kfd {

// What a card's engines work with. The references are to what all cards share.
struct Card {
  u64 index;
  Chip chip;
  std::optional<Defect> defect;
  std::unique_ptr<Decoder> decoder;
  Memory& memory;
  Events& events;
  Resets& resets;
  Clock& clock;

  [[nodiscard]] u32 gpu_id() const { return kFirstGpuId + static_cast<u32>(index); }
};

}  // namespace vramwalk::mock_kfd
