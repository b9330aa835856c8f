#include "device/backends.h"

#include "device/cuda.h"
#include "device/gpu_device.h"
#include "device/hip.h"
#include "device/host.h"

namespace vramwalk {
namespace {

std::unique_ptr<Driver> load_driver(const std::string& backend) {
  if (backend == "cuda") return load_cuda();
  if (backend == "hip") return load_hip();
  throw std::invalid_argument("there is no back end called " + backend);
}

}  // namespace

std::vector<std::string> backend_names() { return {"cuda", "hip", "host"}; }

std::vector<DeviceInfo> list_devices(const std::string& backend) {
  if (backend == "host") return {describe_host()};
  const auto driver = load_driver(backend);
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0, count = driver->device_count(); ordinal < count; ++ordinal) {
    devices.push_back(driver->describe(ordinal));
  }
  return devices;
}

std::unique_ptr<Device> open_device(const DeviceInfo& listed, ImageChoice image) {
  if (listed.backend == "host") return open_host(listed);
  auto driver = load_driver(listed.backend);
  // A card that has left the bus since the listing would pass its number on to the next one.
  const DeviceInfo found = driver->describe(listed.ordinal);
  if (found.pci != listed.pci || found.uuid != listed.uuid) {
    throw std::runtime_error(listed.id() + " is no longer the card that was listed a moment ago");
  }
  return open_gpu(std::move(driver), listed, image);
}

}  // namespace vramwalk
