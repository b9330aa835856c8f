#include "device/backends.h"

#include "device/driver.h"

namespace vramwalk {
namespace {

std::unique_ptr<Driver> load_driver(const std::string& backend) {
  if (backend == "cuda") return load_cuda();
  if (backend == "hip") return load_hip();
  throw std::invalid_argument("there is no back end called " + backend);
}

std::vector<DeviceInfo> devices_of(const Driver& driver) {
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0, count = driver.device_count(); ordinal < count; ++ordinal)
    devices.push_back(driver.describe(ordinal));
  return devices;
}

// A card that an override hides, or that has left the bus, passes its number on to the next one.
DeviceInfo find_again(const DeviceInfo& listed, std::vector<DeviceInfo> present) {
  std::erase_if(present, [&](const DeviceInfo& each) { return !is_same_card(listed, each); });
  if (present.empty()) throw std::runtime_error(listed.id() + " does not appear in this worker");
  // Parts of one card can share its address and its UUID.
  const auto same_number = std::ranges::find(present, listed.ordinal, &DeviceInfo::ordinal);
  return same_number == present.end() ? present.front() : *same_number;
}

}  // namespace

os::SharedLibrary open_library(const std::string& backend, const std::vector<std::string>& libraries,
                               const std::string& remedy) {
  std::string broken;
  for (const std::string& name : libraries) {
    std::string error;
    if (const auto library = os::SharedLibrary::open(name, error)) return *library;
    if (broken.empty()) broken = error;
  }
  if (!broken.empty())
    throw BackendUnavailable({backend, "broken-library", "its library does not load: " + broken, remedy});
  const std::string stem = libraries.front().substr(0, libraries.front().find('.'));
  throw BackendUnavailable({backend, "no-library", stem + ".so is not installed", remedy});
}

std::vector<std::string> backend_names() { return {"cuda", "hip", "vulkan", "host"}; }

std::vector<DeviceInfo> list_devices(const std::string& backend) {
  if (backend == "host") return {describe_host()};
  if (backend == "vulkan") return list_vulkan();
  return devices_of(*load_driver(backend));
}

std::unique_ptr<Device> open_device(const DeviceInfo& listed, ImageChoice image,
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
  auto driver = load_driver(listed.backend);
  const DeviceInfo found = find_again(listed, devices_of(*driver));
  on_found(found);
  return open_gpu(std::move(driver), found, image);
}

}  // namespace vramwalk
