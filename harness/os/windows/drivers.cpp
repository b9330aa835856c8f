#include "os/drivers.h"

#include "os/files.h"

namespace vramwalk::os {

Platform platform() { return Platform::windows; }

DriverFiles cuda_files() { return {"nvcuda.dll", {"nvcuda.dll"}, "For an NVIDIA card, install NVIDIA's driver."}; }

DriverFiles hip_files() {
  return {
      "amdhip64.dll", {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"}, "For an AMD card, install AMD's driver."};
}

DriverFiles vulkan_files() {
  return {"vulkan-1.dll", {"vulkan-1.dll"}, "Install the driver from the card's vendor, which includes Vulkan."};
}

// Older drivers keep it beside nvidia-smi.
DriverFiles nvml_files() {
  DriverFiles files{"nvml.dll", {"nvml.dll"}, cuda_files().remedy};
  if (const Path programs = environment("ProgramW6432").value_or(""); programs.is_absolute())
    files.candidates.push_back((programs / "NVIDIA Corporation" / "NVSMI" / "nvml.dll").string());
  return files;
}

}  // namespace vramwalk::os
