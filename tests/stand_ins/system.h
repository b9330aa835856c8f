// What the stand-ins ask of the system that they run on.
#pragma once

#include <vector>

#include "os/host_memory.h"

namespace vramwalk::sim {

// A large card costs only what is touched. Throws std::bad_alloc.
os::HostPages lazy_zeros(u64 bytes);

[[noreturn]] void never_return();
// By a bad access of its own.
void crash();
// As the OOM killer or Task Manager would, or by a bus error.
void be_killed(bool by_bus_error);

// It stands for having a context, which is what puts a process on NVML's list.
bool has_loaded_driver();

// The figures that this function gives, of each stand-in for a driver that is loaded and has it.
std::vector<u64> ask_drivers(const char* function);

// A GeForce is at its full memory clock while Vulkan has it open, and CUDA has not.
bool is_at_full_clock();

// Each driver calls this first. On Windows it puts the stand-in for the graphics kernel in place.
void prepare_system();

}  // namespace vramwalk::sim
