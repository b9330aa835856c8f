#include "device/absence.h"

#include "device/driver.h"
#include "device/kfd.h"
#include "model/gfx_targets.h"
#include "os/files.h"

namespace vramwalk {
namespace {

MissingBackend hidden_by(const char* backend, const char* variable, const std::string& value) {
  return {backend, "hidden", fmt::format("{} is set to '{}', which leaves no GPU visible", variable, value),
          fmt::format("Unset {}, or name a GPU that exists in it.", variable)};
}

MissingBackend failed_to_start(const char* backend, abi::Status status, const std::string& remedy) {
  const bool is_transient = status == abi::kSystemNotReady || status == abi::kOutOfMemory ||
                            (status >= abi::kMpsConnectionFailed && status <= abi::kMpsTooManyConnections);
  return {backend, kDriverError, "the driver does not start: " + describe_status(status), remedy, is_transient};
}

}  // namespace

MissingBackend explain_cuda_absence(abi::Status status, const std::string& library) {
  const bool is_windows = os::platform() == Platform::windows;
  switch (status) {
    case abi::kStubLibrary:
      return {"cuda", "stub-library", library + " is the CUDA Toolkit's stub, not a driver",
              "Take its folder out of LD_LIBRARY_PATH, and install NVIDIA's driver."};
    case abi::kNoDevice:
    case abi::kInvalidDevice:
      if (const auto value = os::environment("CUDA_VISIBLE_DEVICES"))
        return hidden_by("cuda", "CUDA_VISIBLE_DEVICES", *value);
      return {"cuda", "no-device", "the driver finds no device",
              is_windows ? "Check that nvidia-smi shows the card."
                         : "Check that nvidia-smi shows the card; in a container, pass --gpus all."};
    case abi::kDriverMismatch:
    case abi::kCompatUnsupported:
      return failed_to_start("cuda", status,
                             is_windows
                                 ? "Parts of the driver differ in version: install it again, and restart the computer."
                                 : "The library and the kernel module differ in version: reboot after a driver update, "
                                   "or remove cuda-compat.");
    case abi::kSystemNotReady:
      return failed_to_start("cuda", status, "On a system with NVSwitch, start nvidia-fabricmanager.");
    default: return failed_to_start("cuda", status, advice_for(os::platform(), "Look at nvidia-smi and at {log}."));
  }
}

MissingBackend explain_hip_absence(abi::Status status, bool is_hip_6_or_later) {
  const bool has_rocm = os::platform() != Platform::windows;
  const os::Path kfd = os::system_path("/dev/kfd");
  if (os::exists(kfd) && !os::can_read_and_write(kfd)) {
    return {"hip", "no-permission", "this user may not open /dev/kfd",
            "Run `sudo usermod -aG render,video $USER`, and log in again."};
  }
  if (has_rocm && !os::exists(kfd)) {
    return {"hip", "no-device", "there is no device: /dev/kfd is missing",
            "For an AMD card, load the amdgpu module; in a container, pass --device /dev/kfd --device /dev/dri."};
  }
  // An empty ROCR_VISIBLE_DEVICES hides every GPU. HIP 5 takes the other two for unset when they are empty.
  if (const auto value = os::environment("ROCR_VISIBLE_DEVICES"); value && has_rocm)
    return hidden_by("hip", "ROCR_VISIBLE_DEVICES", *value);
  for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const auto value = os::environment(variable); value && (is_hip_6_or_later || !value->empty()))
      return hidden_by("hip", variable, *value);
  }
  if (const auto value = os::environment(kOverrideVariable); value && has_rocm) {
    const std::string unknown =
        fmt::format("no device appears with {}={}, which this ROCm may not know", kOverrideVariable, *value);
    return {"hip", "hidden", why_override_hides_gpus({kOverrideVariable, value}).value_or(unknown), "Unset it."};
  }
  const std::vector<KfdNode> nodes = kfd_nodes();
  if (const auto old = std::ranges::find(nodes, true, &KfdNode::has_old_doorbells);
      old != nodes.end() && is_hip_6_or_later) {
    return {
        "hip", "no-device",
        fmt::format("the runtime finds no device, and the kernel has a {}: ROCm 7 refuses a machine with so old a chip",
                    old->target),
        "No override helps. Install mesa-vulkan-drivers to test through Vulkan, or use ROCm 5."};
  }
  if (status != abi::kNoDevice && status != abi::kInvalidDevice)
    return failed_to_start("hip", status,
                           has_rocm ? "Look at rocminfo and at the kernel log (dmesg)."
                                    : "Look at Device Manager and at Event Viewer's System log.");
  if (!nodes.empty() && !nodes.front().target.empty()) {
    return {"hip", "no-device",
            fmt::format("the kernel has a {}, but the runtime finds no device", nodes.front().target),
            "This ROCm may not know the chip: `vramwalk run gfx-override` tries its relatives. Or /dev/dri/renderD* is "
            "closed to this user."};
  }
  return {
      "hip", "no-device", "the runtime finds no device",
      !has_rocm
          ? "AMD's driver offers HIP only for some chips. The others are tested through Vulkan."
          : "Check that rocminfo shows the card: this ROCm may not know it, or /dev/dri/renderD* may be closed to this "
            "user."};
}

}  // namespace vramwalk
