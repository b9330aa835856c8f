#include "telemetry/c2c.h"

namespace vramwalk {
namespace {

// Several links side by side make the connection, and each has its own fields.
std::optional<u64> sum_over_c2c_links(const nvml::Api& api, nvml::Handle card, u32 field) {
  constexpr u64 kMostC2cLinks = 32;
  const u64 links = std::min(nvml::read_field(api, card, nvml::kC2cLinksField).value_or(1), kMostC2cLinks);
  std::optional<u64> sum;
  for (u32 link = 0; link < links; ++link) {
    if (const auto count = nvml::read_field(api, card, field, link)) sum = sum.value_or(0) + *count;
  }
  return sum;
}

}  // namespace

bool has_c2c_link(const nvml::Api& api, nvml::Handle card) {
  u32 is_enabled = 0;
  return (nvml::try_call(api.c2c_mode, card, &is_enabled) == nvml::kSuccess && is_enabled != 0) ||
         sum_over_c2c_links(api, card, nvml::kC2cActiveField) > 0U;
}

void read_c2c_counters(const nvml::Api& api, nvml::Handle card, Health& health) {
  for (const auto& [counter, field] : {std::pair{counters::kC2cErrors, u32{nvml::kC2cErrorsField}},
                                       {counters::kLinkReplays, nvml::kC2cReplaysField},
                                       {counters::kC2cRepeatedReplays, nvml::kC2cRepeatedReplaysField}}) {
    if (const auto count = sum_over_c2c_links(api, card, field)) health.counters[counter] = *count;
  }
}

}  // namespace vramwalk
