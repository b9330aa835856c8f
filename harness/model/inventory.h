#pragma once

#include "base/environment.h"
#include "model/device_info.h"
#include "model/health.h"

namespace vramwalk {

// What `list` shows.
struct Inventory {
  std::vector<DeviceInfo> gpus;          // one for each card
  std::map<std::string, Health> health;  // by id, where it was asked for
  std::vector<DeviceInfo> twins;         // the same cards through further drivers
  std::vector<DeviceInfo> named_only;    // software devices, cards hidden from CUDA or HIP, and GPUs beside a card
  std::optional<DeviceInfo> host;
  std::vector<MissingBackend> missing_backends;
  std::vector<std::string> unreached;  // a sentence for each card that the kernel has, and no back end
  std::vector<std::string> unreached_addresses;
  Environment kept_overrides;  // inherited, and harmless
  std::vector<std::string> notes;

  [[nodiscard]] Health health_of(const DeviceInfo& gpu) const {
    return health.contains(gpu.id()) ? health.at(gpu.id()) : Health{};
  }
  [[nodiscard]] std::vector<std::string> twins_of(const DeviceInfo& gpu) const {
    return transformed(filtered(twins, [&](const DeviceInfo& twin) { return is_twin(gpu, twin); }), &DeviceInfo::id);
  }
  // For a listing, in which a card that cannot be tested is no more than a note.
  [[nodiscard]] std::vector<std::string> all_notes() const {
    std::vector<std::string> all = notes;
    extend(all, unreached);
    return all;
  }
};

}  // namespace vramwalk
