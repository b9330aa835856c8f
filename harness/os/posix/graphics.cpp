// Linux has none of these.
#include "os/graphics.h"

#include "os/event_log.h"

namespace vramwalk::os {

std::vector<u64> adapter_luids() { return {}; }
std::unique_ptr<Adapter> open_adapter(std::optional<u64> /*luid*/) { return nullptr; }
std::vector<PciGpu> pci_gpus() { return {}; }
std::unique_ptr<EventLog> open_event_log() { return nullptr; }

}  // namespace vramwalk::os
