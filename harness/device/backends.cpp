#include "device/backends.h"

#include "device/driver.h"
#include "device/wddm.h"
#include "os/host_memory.h"

namespace vramwalk {
namespace {

std::unique_ptr<Driver> load_driver(const std::string& backend, const RunOptions& options) {
  if (backend == "cuda") return load_cuda();
  if (backend == "hip") return load_hip(options.hip_library);
  throw std::invalid_argument("there is no back end called " + backend);
}

std::vector<DeviceInfo> devices_of(const Driver& driver) {
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0, count = driver.device_count(); ordinal < count; ++ordinal)
    place_in_system(devices.emplace_back(driver.describe(ordinal)));
  return devices;
}

std::runtime_error absence_of(const DeviceInfo& listed) {
  return std::runtime_error(listed.id() + " does not appear in this worker");
}

// Where the card has gone, the variable that names it to this worker is not the cause, and is not the user's.
std::unique_ptr<Driver> load_driver_for(const DeviceInfo& listed, const RunOptions& options) try {
  return load_driver(listed.backend, options);
} catch (const BackendUnavailable& error) {
  const std::string name = driver_name_of(listed);
  if (name.empty() || error.missing().reason.find(name) == std::string::npos) throw;
  throw absence_of(listed);
}

// A card that an override hides, or that has left the bus, passes its number on to the next one.
DeviceInfo find_again(const DeviceInfo& listed, std::vector<DeviceInfo> present) {
  std::erase_if(present, [&](const DeviceInfo& each) { return !is_same_card(listed, each); });
  if (present.empty()) throw absence_of(listed);
  // Parts of one card can share its address and its UUID.
  const auto same_number = std::ranges::find(present, listed.ordinal, &DeviceInfo::ordinal);
  return same_number == present.end() ? present.front() : *same_number;
}

std::unique_ptr<Device> open_through_backend(const DeviceInfo& listed, const RunOptions& options,
                                             const std::function<void(const DeviceInfo&)>& on_found) {
  if (listed.backend == "host") {
    on_found(listed);
    return open_host(listed);
  }
  if (listed.backend == "vulkan") {
    return open_vulkan([&](std::vector<DeviceInfo> present) {
      DeviceInfo found = find_again(listed, std::move(present));
      // The listing may have learnt from the card's other driver.
      learn_from_twin(found, listed);
      on_found(found);
      return found;
    });
  }
  auto driver = load_driver_for(listed, options);
  DeviceInfo found = find_again(listed, devices_of(*driver));
  const int ordinal = std::exchange(found.ordinal, listed.ordinal);
  on_found(found);
  return open_gpu(std::move(driver), found, ordinal, options.image);
}

}  // namespace

os::SharedLibrary open_library(const std::string& backend, const os::DriverFiles& files) {
  std::string broken;
  for (const std::string& name : files.candidates) {
    std::string error;
    if (const auto library = os::SharedLibrary::open(name, error)) return *library;
    if (broken.empty()) broken = error;
  }
  if (!broken.empty())
    throw BackendUnavailable({backend, "broken-library", "its library does not load: " + broken, files.remedy});
  throw BackendUnavailable({backend, "no-library", files.name + " is not installed", files.remedy});
}

std::vector<std::string> backend_names() { return {"cuda", "hip", "vulkan", "host"}; }

std::vector<DeviceInfo> list_devices(const std::string& backend, const RunOptions& options) {
  if (backend == "host") return {describe_host()};
  if (backend == "vulkan") return list_vulkan();
  return devices_of(*load_driver(backend, options));
}

std::unique_ptr<Device> open_device(const DeviceInfo& listed, const RunOptions& options,
                                    const std::function<void(const DeviceInfo&)>& on_found) {
  auto device = open_through_backend(listed, options, on_found);
  const DeviceInfo& info = device->info();
  if (!info.is_on_windows_desktop()) return device;
  auto adapter = os::open_adapter(info.luid);
  return within_wddm_limits(std::move(device), std::move(adapter), os::can_commit);
}

}  // namespace vramwalk
