// libvulkan.so.1 over the real loader and a software driver, which it dresses up as the cards in SIMULATED_VULKAN.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "stand_ins/card_spec.h"

namespace vramwalk::sim::vulkan {

using EntryPoints = std::map<std::string_view, PFN_vkVoidFunction>;

PFN_vkVoidFunction find_real(const char* name);
#define REAL(name) reinterpret_cast<PFN_##name>(find_real(#name))

// Pairs an entry point's name with our function for it, whose type must be that of the real one.
#define IN_PLACE_OF(name, function) {#name, reinterpret_cast<PFN_vkVoidFunction>(PFN_##name{function})}

// Each file replaces some of them.
EntryPoints describing_entry_points();
EntryPoints memory_entry_points();
EntryPoints work_entry_points();

// The one that this process has opened.
const CardSpec& open_card();

// Every card has these memory types, each in the heap of the same number.
inline constexpr u32 kMainHeap = 0;
inline constexpr u32 kHostHeap = 1;
inline constexpr u32 kWindowHeap = 2;
u64 heap_bytes(const CardSpec& card, u32 heap);
u64 used_bytes_of(u32 heap);

// Sets the stuck bits in the memory that is allocated.
void apply_defects();

}  // namespace vramwalk::sim::vulkan
