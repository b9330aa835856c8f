// The way in to every back end. These load drivers, so only a worker process calls them.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/job.h"
#include "device/device.h"

namespace vramwalk {

class BackendUnavailable : public std::runtime_error {
 public:
  explicit BackendUnavailable(MissingBackend missing)
      : std::runtime_error(missing.reason), missing_(std::move(missing)) {}
  [[nodiscard]] const MissingBackend& missing() const { return missing_; }

 private:
  MissingBackend missing_;
};

std::vector<std::string> backend_names();

// Never empty: throws BackendUnavailable instead.
std::vector<DeviceInfo> list_devices(const std::string& backend);

// Finds the listed card again, whatever its number in this process, and tells `on_found` before it loads the kernels.
std::unique_ptr<Device> open_device(const DeviceInfo& listed, ImageChoice image,
                                    const std::function<void(const DeviceInfo&)>& on_found);

}  // namespace vramwalk
