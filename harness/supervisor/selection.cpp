#include "supervisor/selection.h"

#include <set>
#include "base/input_error.h"
#include "base/text.h"
#include "device/backends.h"
#include "supervisor/visibility.h"

namespace vramwalk {
namespace {

std::optional<std::string> as_uuid(std::string_view name) {
  constexpr size_t kShortestUuid = 16;
  if (name.starts_with("gpu-") || name.starts_with("mig-")) name.remove_prefix(4);
  std::string digits(name);
  std::erase(digits, '-');
  const bool valid =
      digits.size() >= kShortestUuid && digits.find_first_not_of("0123456789abcdef") == std::string::npos;
  return valid ? std::optional(digits) : std::nullopt;
}

std::optional<std::string> backend_named_by(std::string_view name) {
  if (name == "host") return "host";
  const auto parts = split(name, ':');
  if (parts.size() != 2 || parts[0] == "host" || !whole_number(parts[1])) return std::nullopt;
  return includes(backend_names(), parts[0]) ? std::optional<std::string>(parts[0]) : std::nullopt;
}

bool answers_to(const DeviceInfo& device, std::string_view name) {
  if (const auto address = as_pci_address(name)) return address == as_pci_address(device.pci);
  if (const auto uuid = as_uuid(name)) return uuid == as_uuid(lower_case(device.uuid));
  return name == device.id();
}

// A pass through Vulkan must not hide that the programs for which the card was bought cannot use it.
bool is_bypassed(const MissingBackend& missing, const Inventory& inventory) {
  const auto is_its_card = [&](const DeviceInfo& gpu) {
    return (missing.backend == "cuda" && gpu.vendor == "NVIDIA") || (missing.backend == "hip" && gpu.vendor == "AMD");
  };
  return missing.cause == kDriverError && std::ranges::any_of(inventory.gpus, is_its_card);
}

// Beside a working stack, a broken Vulkan driver is common and seldom hides a card.
// Nor does a broken HIP that came with a processor's GPU, since Windows lists any card that no driver reaches.
bool may_hide_cards(const MissingBackend& missing, const Inventory& inventory) {
  const auto is_ryzen = [&](const DeviceInfo& gpu) { return gpu.vendor == "AMD" && is_beside_card(gpu, inventory); };
  const bool is_of_processor = missing.backend == "hip" && std::ranges::any_of(inventory.named_only, is_ryzen) &&
                               !includes(inventory.gpus, "AMD", &DeviceInfo::vendor);
  return missing.cause == kListingFailed && !is_of_processor && (missing.backend != "vulkan" || inventory.gpus.empty());
}

}  // namespace

std::vector<std::string> backends_for(const std::vector<std::string>& names, bool with_twins) {
  std::vector<std::string> named;
  if (with_twins) named.emplace_back("vulkan");
  bool any_gpu = names.empty();
  for (const std::string& given : names) {
    const std::string name = lower_case(given);
    if (const auto backend = backend_named_by(name)) {
      named.push_back(*backend);
      any_gpu = any_gpu || backend == "vulkan";  // its other driver knows the size of its cache
    } else if (as_pci_address(name) || as_uuid(name)) {
      any_gpu = true;
    } else {
      throw InputError(
          fmt::format("--device: unknown device '{}'; use cuda:N, hip:N, vulkan:N, host, a PCI address or a UUID from "
                      "`vramwalk list`",
                      given));
    }
  }
  return filtered(backend_names(),
                  [&](const auto& each) { return includes(named, each) || (any_gpu && each != "host"); });
}

Selection select_devices(const std::vector<std::string>& names, const Inventory& inventory, bool lacks_gpus) {
  Selection selection;
  if (names.empty()) {
    selection.devices = inventory.gpus;
    selection.problems = inventory.unreached;
    for (const MissingBackend& missing : inventory.missing_backends) {
      if (is_bypassed(missing, inventory)) {
        selection.problems.push_back(fmt::format("{} does not work, so its card was tested only through Vulkan: {}",
                                                 upper_case(missing.backend), missing.reason));
      }
      if (!may_hide_cards(missing, inventory)) continue;
      selection.problems.push_back(fmt::format("no {} device was tested: {}", missing.backend, missing.reason));
    }
  }
  std::vector<DeviceInfo> known = inventory.gpus;
  extend(known, inventory.twins);
  extend(known, inventory.named_only);
  if (inventory.host) known.push_back(*inventory.host);
  for (const std::string& given : names) {
    const std::string name = lower_case(given);
    const auto device = std::ranges::find_if(known, [&](const DeviceInfo& each) { return answers_to(each, name); });
    if (device != known.end()) {
      if (!includes(selection.devices, device->id(), &DeviceInfo::id)) selection.devices.push_back(*device);
      continue;
    }
    // With its driver out of action the name may well be right, and that is no fault of usage.
    const auto missing =
        std::ranges::find(inventory.missing_backends, backend_named_by(name).value_or(""), &MissingBackend::backend);
    if (missing != inventory.missing_backends.end()) {
      selection.problems.push_back(fmt::format("{} is not available: {}", given, missing->reason));
    } else if (inventory.gpus.empty()) {
      selection.problems.push_back(fmt::format("{} is not available: there is no GPU", given));
    } else if (lacks_gpus) {
      selection.problems.push_back(given + " is not there");
    } else {
      const std::string ids = joined(transformed(known, &DeviceInfo::id));
      throw InputError(fmt::format("--device: unknown device '{}'; this machine has {}", given, ids));
    }
  }
  return selection;
}

Event count_gpus(u64 expected, const Inventory& inventory) {
  // Neither a processor's own GPU nor a further MIG instance may stand in for a lost card.
  std::set<std::string> cards;
  for (const DeviceInfo& gpu : inventory.gpus) {
    if (gpu.kind == MemoryKind::discrete) cards.insert(gpu.is_mig_instance() ? gpu.pci : gpu.id());
  }
  const u64 discrete = cards.size();
  const bool has_cards = discrete > 0 || !inventory.unreached.empty();
  GpusCounted count{expected, has_cards ? discrete : inventory.gpus.size(), inventory.unreached_addresses};
  if (!count.is_short()) return count;
  u64 absent_libraries = 0;
  for (const MissingBackend& missing : inventory.missing_backends) {
    const bool is_of_set_up =
        missing.backend != "vulkan" &&
        (missing.is_transient || missing.cause == "no-permission" || missing.cause == "stub-library");
    if (is_of_set_up || may_hide_cards(missing, inventory))
      return Problem{fmt::format("the GPUs could not be counted: {}: {}", missing.backend, missing.reason)};
    if (missing.backend != "vulkan" && missing.cause.ends_with("-library")) ++absent_libraries;
  }
  // Jobs may bring their own, in a module or a container.
  if (count.found == 0 && absent_libraries == 2)
    return Problem{"the GPUs could not be counted: the library of neither CUDA nor HIP loads"};
  return count;
}

}  // namespace vramwalk
