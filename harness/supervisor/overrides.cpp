#include "supervisor/overrides.h"

#include <fmt/core.h>

#include "device/kfd.h"
#include "model/gfx_targets.h"
#include "os/process.h"
#include "supervisor/visibility.h"

namespace vramwalk {
namespace {

bool is_hip(const DeviceInfo& device) { return device.backend == "hip"; }

const DeviceInfo* find_card(const std::vector<DeviceInfo>& devices, const DeviceInfo& card) {
  const auto found =
      std::ranges::find_if(devices, [&](const DeviceInfo& each) { return is_hip(each) && is_same_card(each, card); });
  return found == devices.end() ? nullptr : &*found;
}

std::optional<std::string> harm_of(const Environment& overrides, const std::vector<DeviceInfo>& with,
                                   const std::vector<DeviceInfo>& without) {
  for (const Variable& variable : overrides) {
    if (auto why = why_override_hides_gpus(variable)) return why;
  }
  for (const DeviceInfo& device : without) {
    if (!is_hip(device) || find_card(with, device) != nullptr) continue;
    return fmt::format("{} hides {}, so a framework runs without it or on the CPU", describe_environment(overrides),
                       device.id());
  }
  for (const DeviceInfo& device : with) {
    const DeviceInfo* const plain = find_card(without, device);
    const std::string& chip = plain == nullptr ? device.chip : plain->chip;
    if (can_run(chip, device.target)) continue;
    return fmt::format("{} makes {} pass for a {}, whose code can fault or hang it", describe_environment(overrides),
                       chip.empty() ? "a chip that cannot be identified" : "a " + chip, device.target);
  }
  return std::nullopt;
}

void add_hip_gpu(DeviceInfo device, Inventory& inventory) {
  device.ordinal = static_cast<int>(std::ranges::count_if(inventory.gpus, is_hip));
  inventory.gpus.push_back(std::move(device));
  std::erase_if(inventory.missing_backends,
                [](const MissingBackend& missing) { return missing.backend == "hip" && missing.cause == "no-device"; });
}

}  // namespace

Environment inherited_overrides() {
  return filtered(os::own_environment(), [](const Variable& variable) { return is_override_variable(variable.name); });
}

void judge_inherited_overrides(const Environment& overrides, const std::vector<DeviceInfo>& with,
                               Inventory& inventory) {
  const auto harm = harm_of(overrides, with, inventory.gpus);
  if (harm) {
    inventory.notes.push_back(*harm + ". vramwalk drops it; unset it for other programs too");
  } else if (!with.empty()) {
    inventory.kept_overrides = overrides;
    inventory.notes.push_back(describe_environment(overrides) +
                              " is set. It names the chip's own instruction set, so vramwalk keeps it");
  }
  for (DeviceInfo& device : inventory.gpus) {
    if (const DeviceInfo* const reported = is_hip(device) ? find_card(with, device) : nullptr)
      device.target = reported->target;
  }
  for (const DeviceInfo& device : with) {
    if (!harm && find_card(inventory.gpus, device) == nullptr) add_hip_gpu(device, inventory);
  }
}

void add_unknown_gpus(Inventory& inventory) {
  if (variable_that_hides("AMD")) return;
  const auto missing = std::ranges::find(inventory.missing_backends, "hip", &MissingBackend::backend);
  if (missing == inventory.missing_backends.end() ? std::ranges::none_of(inventory.gpus, is_hip)
                                                  : missing->cause != "no-device")
    return;
  add_kfd_gpus(inventory);
}

void add_kfd_gpus(Inventory& inventory) {
  for (const KfdNode& node : kfd_nodes()) {
    const auto is_listed = [&](const DeviceInfo& each) {
      return is_hip(each) && slot_of(each.pci) == slot_of(node.pci);
    };
    if (node.target.empty() || !node.is_passed_in || std::ranges::any_of(inventory.gpus, is_listed)) continue;
    add_hip_gpu({.backend = "hip",
                 .name = "AMD " + node.target,
                 .pci = node.pci,
                 .target = node.target,
                 .memory_bytes = node.memory_bytes,
                 .chip = node.target,
                 .vendor = "AMD"},
                inventory);
  }
}

}  // namespace vramwalk
