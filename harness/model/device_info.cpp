#include "model/device_info.h"

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {

std::string DeviceInfo::id() const {
  return kind == MemoryKind::host ? backend : backend + ":" + std::to_string(ordinal);
}

void DeviceInfo::set_id(std::string_view id) {
  backend = split(id, ':').front();
  ordinal = static_cast<int>(whole_number(split(id, ':').back()).value_or(0));
  if (backend == "host") kind = MemoryKind::host;
}

u64 headroom_of_card(const DeviceInfo& device) {
  // Linux takes pages of such a card at any time, and the driver reclaims none of its last 4%.
  const u64 for_linux = device.holds_page_cache ? device.memory_bytes / 25 : 0;
  // Under WDDM the desktop may use any card, and filling one has frozen or crashed Windows.
  if (device.display.value_or(true) || device.under_wddm) return std::max(256 * kMiB, device.memory_bytes / 20);
  // A Vulkan driver moves memory to the host when it needs room itself.
  return device.backend == "vulkan" ? std::min(128 * kMiB, device.memory_bytes / 16) : for_linux;
}

bool is_same_card(const DeviceInfo& one, const DeviceInfo& other) {
  // Two cards of one model can have neither address nor UUID on Windows.
  if (one.pci.empty() && one.luid && other.luid) return one.luid == other.luid;
  // A Vulkan driver may not tell the address that the listing has learnt from the card's other driver.
  if (one.pci.empty() != other.pci.empty()) return is_twin(one, other);
  return one.pci == other.pci && (one.uuid == other.uuid || one.uuid.empty() || other.uuid.empty());
}

std::string driver_name_of(const DeviceInfo& device) {
  if (!device.is_mig_instance()) return device.uuid;
  // Before 11.4, an instance has the UUID of its card.
  const bool has_instance_uuid = !device.driver.starts_with("CUDA 11.") || device.driver >= "CUDA 11.4";
  return has_instance_uuid ? replaced(device.uuid, "GPU-", "MIG-") : "";
}

bool is_twin(const DeviceInfo& one, const DeviceInfo& other) {
  if (one.luid && other.luid) return one.luid == other.luid;
  return one.pci.empty() || other.pci.empty() ? !one.uuid.empty() && one.uuid == other.uuid : one.pci == other.pci;
}

void learn_from_twin(DeviceInfo& device, const DeviceInfo& twin) {
  // Sensors and the system's log are found by these.
  if (device.pci.empty()) device.pci = twin.pci;
  if (!device.luid) device.luid = twin.luid;
  device.link_gbps = twin.link_gbps;
  device.cache_bytes = twin.cache_bytes;
  device.caches = twin.caches;
  device.display = twin.display;
  device.peak_gbps = twin.peak_gbps;
  device.core_khz = twin.core_khz;
  device.memory_khz = twin.memory_khz;
  device.bus_bits = twin.bus_bits;
  device.ecc = twin.ecc;
  device.holds_page_cache = twin.holds_page_cache;
  device.numa_node = twin.numa_node;
}

std::optional<std::string> as_pci_address(std::string_view name) {
  const auto slot_and_function = split(name, '.');
  auto fields = split(slot_and_function[0], ':');
  if (slot_and_function.size() > 2 || fields.size() < 2 || fields.size() > 3) return std::nullopt;
  if (fields.size() == 2) fields.insert(fields.begin(), "0");
  fields.push_back(slot_and_function.size() == 2 ? slot_and_function[1] : "0");
  std::vector<u64> numbers;
  for (const std::string_view field : fields) {
    const auto number = whole_number(field, 16);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return format_pci_address(numbers[0], numbers[1], numbers[2], numbers[3]);
}

std::string vendor_name(u64 id) {
  if (id == 0x10de) return "NVIDIA";
  if (id == 0x1002) return "AMD";
  return id == 0x8086 ? "Intel" : "";
}

std::string format_uuid(std::span<const unsigned char, 16> uuid) {
  std::string text = "GPU-";
  for (size_t at = 0; at < uuid.size(); ++at) {
    const bool starts_group = at == 4 || at == 6 || at == 8 || at == 10;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", uuid[at]);
  }
  return text;
}

}  // namespace vramwalk
