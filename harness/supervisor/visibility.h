// Which cards a run takes: each once, none that is hidden on purpose, and none left out in silence.
#pragma once

#include "model/inventory.h"
#include "model/job.h"

namespace vramwalk {

// The variable with which the user, or a scheduler, keeps this vendor's other cards from a job.
std::optional<std::string> variable_that_hides(std::string_view vendor);

// The variables that hide all other cards from the job's worker. A driver takes time to start for each card that it
// sees, and is held up by a sick one.
Environment own_cards_only(const Job& job);

// Names each GPU that the kernel has and none of the inventory's devices reaches, unless it was hidden on purpose.
void find_unreached_gpus(Inventory& inventory);

// Leaves in `gpus` one device for each card: CUDA's or HIP's where there is one, else Vulkan's.
void merge_vulkan_twins(Inventory& inventory);

// Whether this is a processor's GPU on a Windows machine that also has a card.
bool is_beside_card(const DeviceInfo& gpu, const Inventory& inventory);
// Those are tested only when named. They would take the RAM that Windows must reserve for the card's memory, and in a
// laptop its power.
void leave_out_processor_gpus(Inventory& inventory);

}  // namespace vramwalk
