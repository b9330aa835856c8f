#include "telemetry/nvlink.h"

#include "base/text.h"
#include "model/device_info.h"

namespace vramwalk {
namespace {

constexpr u32 kMostLinks = 36;

// A virtual machine hides the addresses of the switches, so an end without one is taken for a switch.
std::string other_end_of(const nvml::Api& api, nvml::Handle card, u32 link) {
  u32 type = 0;
  nvml::PciInfo end{};
  nvml::try_call(api.nvlink_end_type, card, link, &type);
  if (type == nvml::kSwitchEnd || nvml::try_call(api.nvlink_end, card, link, &end) != nvml::kSuccess) return kSwitch;
  return as_pci_address(lower_case(end.address.data())).value_or(kSwitch);
}

// In the mask, the first two are 0 for unknown, 1 for yes and 2 for no. The set-up is 1 where it is right.
bool is_unhealthy(const nvml::FabricInfo& fabric) {
  if (fabric.summary != 0) return fabric.summary == nvml::kFabricUnhealthy || fabric.summary == nvml::kFabricLimited;
  const auto part = [&](u32 first_bit, u32 values) { return (fabric.health >> first_bit) % values; };
  return part(nvml::kFabricBandwidthBit, 4) == 1 || part(nvml::kFabricRouteBit, 4) == 1 ||
         part(nvml::kFabricSetUpBit, 16) > 1;
}

std::optional<FabricState> fabric_state_of(const nvml::Api& api, nvml::Handle card) {
  for (const u32 version : {nvml::kFabricInfo3, nvml::kFabricInfo2}) {
    nvml::FabricInfo fabric{};
    fabric.version = version;
    if (nvml::try_call(api.fabric, card, &fabric) != nvml::kSuccess) continue;
    if (fabric.state == nvml::kFabricNotStarted || fabric.state == nvml::kFabricInProgress) return FabricState::waiting;
    if (fabric.state != nvml::kFabricCompleted || fabric.status == nvml::kNotSupported) break;
    if (fabric.status != nvml::kSuccess) return FabricState::failed;
    return is_unhealthy(fabric) ? FabricState::unhealthy : FabricState::ready;
  }
  return std::nullopt;
}

}  // namespace

// Each generation has fields of its own: totals up to Ampere, and fields of each link on Hopper and on Blackwell. A
// card may answer another generation's with zero, so the greatest count stands.
void read_nvlinks(const nvml::Api& api, nvml::Handle card, Health& health) {
  health.fabric = fabric_state_of(api, card);
  std::vector<u32> links;
  if (api.nvlink_state != nullptr) health.nvlinks.emplace();
  for (u32 link = 0; health.nvlinks && link < kMostLinks; ++link) {
    u32 is_active = 0;
    if (nvml::try_call(api.nvlink_state, card, link, &is_active) != nvml::kSuccess) continue;
    links.push_back(link);
    if (is_active != 0) ++(*health.nvlinks)[other_end_of(api, card, link)];
    if (is_active == 0) health.has_inactive_nvlinks = true;
  }
  const auto read = [&](const char* counter, const std::vector<u32>& fields, const std::vector<u32>& scopes) {
    std::optional<u64> sum;
    for (const u32 field : fields) {
      for (const u32 scope : scopes) {
        if (const auto count = nvml::read_field(api, card, field, scope)) sum = sum.value_or(0) + *count;
      }
    }
    if (sum) health.counters[counter] = std::max(health.counters[counter], *sum);
  };
  read(counters::kPeerLinkErrors, {nvml::kNvlinkFlitErrorsField, nvml::kNvlinkDataErrorsField}, {0});
  read(counters::kPeerLinkErrors, {nvml::kLinkCrcErrorsField, nvml::kLink5SymbolErrorsField}, links);
  read(counters::kPeerLinkFailures, {nvml::kNvlinkRecoveriesField}, {0});
  read(counters::kPeerLinkFailures, {nvml::kLinkRecoveriesField, nvml::kLink5RecoveriesField}, links);
}

}  // namespace vramwalk
