#pragma once

#include "mock_kfd/engines/engine.h"

namespace vramwalk::mock_kfd {

// The copy engine: waits for an SDMA queue's next packet, and carries it out.
void serve_sdma_packet(Engine& engine);

}  // namespace vramwalk::mock_kfd
