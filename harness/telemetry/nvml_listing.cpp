#include "telemetry/nvml_listing.h"

#include "base/text.h"
#include "device/backends.h"
#include "device/sysfs.h"
#include "device/wddm.h"
#include "os/files.h"
#include "os/host_memory.h"
#include "telemetry/nvml_library.h"

namespace vramwalk {
namespace {

// Nothing for a card that is lost or partitioned, or has no memory of its own.
std::optional<DeviceInfo> describe_card(const nvml::Api& api, u32 index) {
  const auto works = [](auto* function, auto... arguments) {
    return nvml::try_call(function, arguments...) == nvml::kSuccess;
  };
  nvml::Handle card = nullptr;
  nvml::PciInfo pci{};
  nvml::MemoryInfo memory{nvml::kSecondVersion<nvml::MemoryInfo>, 0, 0, 0, 0};
  int major = 0;
  int minor = 0;
  int version = 0;
  u32 mode = 0;
  u32 next_mode = 0;
  if (!works(api.by_index, index, &card) || !works(api.pci_info, card, &pci) || !works(api.memory, card, &memory) ||
      !works(api.capability, card, &major, &minor) || !works(api.cuda_version, &version) ||
      (works(api.mig_mode, card, &mode, &next_mode) && mode != 0))
    return std::nullopt;

  DeviceInfo info{.backend = "cuda",
                  .name = nvml::text_of(api.name, card),
                  .pci = as_pci_address(lower_case(pci.address.data())).value_or(""),
                  .uuid = nvml::text_of(api.uuid, card),
                  .target = fmt::format("sm_{}{}", major, minor),
                  .driver = describe_cuda_version(version),
                  .memory_bytes = memory.total - memory.reserved,
                  .cache_bytes = kAssumedCacheBytes,
                  .compute_units = 0,
                  .vendor = "NVIDIA"};
  if (info.name.empty() || info.pci.empty() || info.uuid.empty()) return std::nullopt;
  info.display = has_connected_display(info.pci);
  info.ecc = works(api.ecc_mode, card, &mode, &next_mode) && mode != 0;
  place_in_system(info);
  return info;
}

// As CUDA reads the variable: numbers or the beginnings of UUIDs, up to the first that names no card.
std::vector<DeviceInfo> named_in(std::string_view list, const std::vector<DeviceInfo>& cards) {
  std::vector<DeviceInfo> named;
  for (const std::string_view item : split(list, ',')) {
    const std::string_view name = trimmed(item);
    const auto matches = filtered(cards, [&](const DeviceInfo& card) {
      return name.starts_with("GPU-") ? card.uuid.starts_with(name) : whole_number(name) == card.ordinal;
    });
    if (matches.size() != 1) break;
    if (includes(named, matches.front().pci, &DeviceInfo::pci)) return {};  // which CUDA refuses
    named.push_back(matches.front());
  }
  return named;
}

void number_in_order(std::vector<DeviceInfo>& cards) {
  for (int ordinal = 0; DeviceInfo & card : cards) card.ordinal = ordinal++;
}

}  // namespace

std::vector<DeviceInfo> list_through_nvml() {
  const auto api = nvml::start();
  u32 count = 0;
  if (!api || nvml::try_call(api->count, &count) != nvml::kSuccess) return {};
  std::vector<DeviceInfo> cards;
  for (u32 index = 0; index < count; ++index) {
    const auto card = describe_card(*api, index);
    if (!card) return {};
    cards.push_back(*card);
  }
  const auto is_other_model = [&](const DeviceInfo& card) { return card.name != cards.front().name; };
  if (os::environment("CUDA_DEVICE_ORDER") != "PCI_BUS_ID" && std::ranges::any_of(cards, is_other_model)) return {};

  std::ranges::sort(cards, {}, &DeviceInfo::pci);
  number_in_order(cards);
  if (const auto list = os::environment("CUDA_VISIBLE_DEVICES")) cards = named_in(*list, cards);
  number_in_order(cards);
  return cards;
}

}  // namespace vramwalk
