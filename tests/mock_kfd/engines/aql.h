#pragma once

#include "mock_kfd/engines/engine.h"

namespace vramwalk::mock_kfd {

// The command processor: waits for a compute queue's next packet, and carries it out.
void serve_aql_packet(Engine& engine);

}  // namespace vramwalk::mock_kfd
