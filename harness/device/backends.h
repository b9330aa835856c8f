// The way in to every back end. These load drivers, so only a worker process calls them.
#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include "device/device.h"
#include "model/job.h"
#include "os/drivers.h"
#include "os/shared_library.h"

namespace vramwalk {

// Thrown where a back end has no library, no driver or no device.
class BackendUnavailable : public std::runtime_error {
 public:
  explicit BackendUnavailable(MissingBackend missing)
      : std::runtime_error(missing.reason), missing_(std::move(missing)) {}
  [[nodiscard]] const MissingBackend& missing() const { return missing_; }

 private:
  MissingBackend missing_;
};

// The first candidate that loads. Throws BackendUnavailable where none does.
os::SharedLibrary open_library(const std::string& backend, const os::DriverFiles& files);

std::vector<std::string> backend_names();

// Never empty: throws BackendUnavailable instead.
std::vector<DeviceInfo> list_devices(const std::string& backend, const RunOptions& options = {});

// Finds the listed card again, whatever its number in this process, and tells `on_found` before it loads the kernels.
std::unique_ptr<Device> open_device(const DeviceInfo& listed, const RunOptions& options,
                                    const std::function<void(const DeviceInfo&)>& on_found);

// "CUDA 12.4" for 12040.
std::string describe_cuda_version(int version);

DeviceInfo describe_host();
std::unique_ptr<Device> open_host(const DeviceInfo& info);

// These throw BackendUnavailable where there is no device.
std::vector<DeviceInfo> list_vulkan();

// `choose` picks one of the devices that are there, and gives the description that it is to go by.
std::unique_ptr<Device> open_vulkan(const std::function<DeviceInfo(std::vector<DeviceInfo>)>& choose);

}  // namespace vramwalk
