#pragma once

#include "mock_kfd/engines/bus.h"

namespace vramwalk::mock_kfd {

// Runs the kernel of an AQL dispatch packet: group after group, and in a group each wave in turn up to a barrier.
void dispatch_kernel(Card& card, Bus& bus, u64 packet_address, u64 queue_address);

}  // namespace vramwalk::mock_kfd
