#include <fmt/core.h>

#include <functional>
#include <utility>

#include "device/sysfs.h"
#include "driver_messages/lookup.h"
#include "os/drivers.h"
#include "os/numa.h"
#include "telemetry/c2c.h"
#include "telemetry/nvlink.h"
#include "telemetry/nvml_library.h"
#include "telemetry/nvml_processes.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

using nvml::text_of;
using nvml::try_call;

// No temperature, power or clock of a working card is zero. A driver that lacks the sensor may still answer with that.
std::optional<double> scaled(std::optional<u64> number, double factor = 1) {
  return number > 0U ? std::optional(static_cast<double>(number.value_or(0)) * factor) : std::nullopt;
}

std::vector<std::string> reasons_in(u64 bits) {
  std::vector<std::string> reasons;
  for (const auto& [mask, name] : {std::pair{nvml::kPowerCapReason, kPowerCap},
                                   {nvml::kSoftThermalReason | nvml::kHardThermalReason, "heat"},
                                   {nvml::kHardThermalReason, kThermalSlowdown},
                                   {nvml::kPowerBrakeReason, kPowerBrake},
                                   {nvml::kSlowdownReason, kHardwareSlowdown}}) {
    if ((bits & static_cast<u64>(mask)) != 0) reasons.emplace_back(name);
  }
  return reasons;
}

class NvmlCard final : public TelemetrySource {
 public:
  NvmlCard(const nvml::Api& api, nvml::Handle card, const DeviceInfo& device)
      : api_(api),
        card_(card),
        pci_(device.pci),
        under_wddm_(device.under_wddm),
        numa_node_(device.numa_node),
        holds_page_cache_(device.holds_page_cache),
        has_c2c_link_(device.holds_page_cache || has_c2c_link(api, card)),
        has_pcie_link_(!has_c2c_link_ && device.kind == MemoryKind::discrete),
        memory_owner_(card) {
    if (device.is_mig_instance() &&
        try_call(api_.by_uuid, driver_name_of(device).c_str(), &memory_owner_) != nvml::kSuccess)
      memory_owner_ = nullptr;
    nvml::Handle events = nullptr;
    if (try_call(api_.create_events, &events) != nvml::kSuccess) return;
    events_ = {events, [free = api_.free_events](nvml::Handle set) { try_call(free, set); }};
    // Xids alone: one kind that the card lacks would register nothing.
    if (try_call(api_.register_events, card_, u64{nvml::kXidEvents}, events) != nvml::kSuccess) events_.reset();
  }

  Health health() override {
    Health health;
    health.driver = text_of(api_.driver_version);
    health.vbios = text_of(api_.vbios, card_);
    health.serial = text_of(api_.serial, card_);
    health.power_limit_watts = scaled(ask<u32>(api_.power_limit), 1e-3);
    health.has_c2c_link = has_c2c_link_;
    if (has_c2c_link_) read_c2c_counters(api_, card_, health);
    if (has_pcie_link_) read_pcie_link(health);
    if (nvml::PciInfo pci{}; try_call(api_.pci_info, card_, &pci) == nvml::kSuccess) health.subsystem = pci.subsystem;
    health.default_core_mhz = scaled(ask<u32>(api_.max_clock, nvml::kCoreClock));
    health.default_memory_mhz = scaled(ask<u32>(api_.max_clock, nvml::kMemoryClock));
    const auto keep = [&](const char* name, std::optional<u64> count) {
      if (count) health.counters[name] = *count;
    };
    keep(counters::kCorrected, ask<u64>(api_.ecc_errors, nvml::kCorrected, nvml::kVolatile));
    keep(counters::kUncorrected, ask<u64>(api_.ecc_errors, nvml::kUncorrected, nvml::kVolatile));
    keep(counters::kLifetimeCorrected, ask<u64>(api_.ecc_errors, nvml::kCorrected, nvml::kAggregate));
    keep(counters::kLifetimeUncorrected, ask<u64>(api_.ecc_errors, nvml::kUncorrected, nvml::kAggregate));
    read_nvlinks(api_, card_, health);
    if (memory_owner_ != nullptr) health.other_programs = name_other_programs(api_, memory_owner_);

    u32 ecc_mode = 0;
    ask<u32>(api_.ecc_mode, &ecc_mode);
    health.ecc_enabled = ecc_mode != 0 || health.counters.contains(counters::kUncorrected);
    read_retirements(health);
    read_alarms(health);
    return health;
  }

  Sensors sensors() override {
    const auto reasons = ask<u64>(api_.reasons != nullptr ? api_.reasons : api_.old_reasons);
    const auto state = ask<u32>(api_.performance_state);
    Sensors read{scaled(ask<u32>(api_.temperature, nvml::kCoreSensor)),
                 std::nullopt,
                 memory_temperature(),
                 scaled(ask<u32>(api_.power), 1e-3),
                 scaled(ask<u32>(api_.clock, nvml::kCoreClock)),
                 scaled(ask<u32>(api_.clock, nvml::kMemoryClock)),
                 reasons_in(reasons.value_or(0)),
                 std::nullopt,
                 has_pcie_link_ ? ask<u32>(api_.current_link_generation) : std::nullopt,
                 has_pcie_link_ ? ask<u32>(api_.link_width) : std::nullopt,
                 state < u64{nvml::kUnknownState} ? state : std::nullopt,
                 offset_from(api_.core_offset),
                 offset_from(api_.memory_offset)};
    // Under Windows every program with a window is listed, however idle.
    if (!under_wddm_ && memory_owner_ != nullptr) count_other_processes(api_, memory_owner_, read);
    return read;
  }

  ThermalLimits limits() override {
    const auto shutdown = ask<u32>(api_.threshold, nvml::kShutdown);
    return {shutdown >= kLowestShutdownCelsius ? scaled(shutdown) : shutdown_by_margin(), std::nullopt, std::nullopt};
  }

  // A container may hide every process, but not the memory that they hold. An idle X server holds a few MiB.
  bool is_in_use() override {
    constexpr u64 kLessThanAContext = 64 * kMiB;
    if (under_wddm_ || memory_owner_ == nullptr) return false;
    if (has_compute_process(api_, memory_owner_)) return true;
    nvml::MemoryInfo memory{nvml::kSecondVersion<nvml::MemoryInfo>, 0, 0, 0, 0};
    if (try_call(api_.memory, memory_owner_, &memory) != nvml::kSuccess) return false;
    if (!holds_page_cache_) return memory.used > std::min(kLessThanAContext, memory.total / 16);
    // NVML counts Linux's own pages as used, and also the free ones that Linux keeps ready for each processor.
    const auto of_node = numa_node_ ? os::numa_memory(*numa_node_) : std::nullopt;
    return of_node && subtract_or_zero(memory.used, of_node->linux_bytes) > std::min(kGiB, memory.total / 16);
  }

  std::vector<DriverReported> announcements() override {
    constexpr size_t kMostAtOnce = 64;
    std::vector<DriverReported> reports;
    nvml::EventData event{};
    while (events_ && reports.size() < kMostAtOnce &&
           try_call(api_.await_event, events_.get(), &event, 0U) == nvml::kSuccess) {
      reports.push_back(report_for_xid(event.xid, os::platform()));
    }
    if (is_lost_ && !std::exchange(loss_announced_, true)) reports.push_back(report_for_lost_gpu(os::platform()));
    return reports;
  }

 private:
  // The last parameter is the answer.
  template <class Number, class Function, class... Arguments>
  std::optional<u64> ask(Function* function, Arguments... arguments) {
    Number number = 0;
    const int status = try_call(function, card_, arguments..., &number);
    is_lost_ = is_lost_ || status == nvml::kGpuIsLost;
    return status == nvml::kSuccess ? std::optional<u64>(number) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> offset_from(decltype(nvml::Api::core_offset) function) const {
    int offset = 0;
    return try_call(function, card_, &offset) == nvml::kSuccess ? std::optional<double>(offset) : std::nullopt;
  }

  [[nodiscard]] std::optional<u64> retired_pages(int cause) const {
    u32 count = 0;
    const int status = try_call(api_.retired_pages, card_, cause, &count, nullptr);
    return status == nvml::kSuccess || status == nvml::kInsufficientSize ? std::optional<u64>(count) : std::nullopt;
  }

  void read_pcie_link(Health& health) {
    // NVML's widest link is the slot's, where that is narrower than the card.
    const auto slot_lanes = ask<u32>(api_.slot_link_width);
    const PcieLink link = pcie_link_of(pci_);
    health.link_generation = ask<u32>(api_.link_generation);
    health.full_link_generation = ask<u32>(api_.full_link_generation);
    health.link_width = ask<u32>(api_.link_width);
    health.full_link_width = link.card_lanes ? link.card_lanes : slot_lanes;
    // NVML's figure can miss a narrow slot or bridge.
    health.slot_link_width = std::min(link.slot_lanes, slot_lanes);
    if (const auto replays = ask<u32>(api_.replays)) health.counters[counters::kLinkReplays] = *replays;
  }

  // The two limits are those of NVIDIA's own health check, DCGM.
  void read_retirements(Health& health) {
    constexpr u64 kTooManyPages = 63;
    constexpr u64 kManyRows = 512;
    u32 for_corrected = 0;
    u32 for_uncorrected = 0;
    u32 pending = 0;
    if (const auto failed = ask<u32>(api_.remapped_rows, &for_corrected, &for_uncorrected, &pending)) {
      health.counters[counters::kRetired] = u64{for_corrected} + for_uncorrected;
      health.counters[counters::kPendingRemaps] = pending;
      health.counters[counters::kFailedRemaps] = *failed;
      if (for_uncorrected >= kManyRows) health.alarms.emplace_back(alarms::kManyRemappedRows);
    } else if (const auto pages = retired_pages(nvml::kRetiredForSingleBits)) {
      const u64 all = health.counters[counters::kRetired] =
          *pages + retired_pages(nvml::kRetiredForDoubleBit).value_or(0);
      if (const auto waiting = ask<u32>(api_.pages_pending)) health.counters[counters::kPendingRemaps] = *waiting;
      if (all >= kTooManyPages) health.alarms.emplace_back(alarms::kTooManyRetiredPages);
    }
  }

  void read_alarms(Health& health) {
    const auto action = field(nvml::kRecoveryActionField);
    nvml::SramErrors sram{nvml::kFirstVersion<nvml::SramErrors>, {}, 0};
    nvml::RepairStatus repairs{nvml::kFirstVersion<nvml::RepairStatus>, 0, 0};
    try_call(api_.repairs, card_, &repairs);
    for (const auto& [is_raised, alarm] :
         {std::pair{action == nvml::kResetAction || action == nvml::kDrainAndResetAction, alarms::kNeedsReset},
          {action == nvml::kRebootAction, alarms::kNeedsReboot},
          {repairs.channel_pending != 0, alarms::kChannelRepairPending},
          {repairs.tpc_pending != 0, alarms::kTpcRepairPending},
          {action == nvml::kDrainPeersAction, alarms::kNeedsPeerDrain},
          {ask<u32>(api_.unrepairable) > 0U, alarms::kUnrepairableMemory},
          {try_call(api_.sram_errors, card_, &sram) == nvml::kSuccess && sram.threshold_exceeded != 0,
           alarms::kSramThreshold}}) {
      if (is_raised) health.alarms.emplace_back(alarm);
    }
  }

  // For the fields that are small whole numbers.
  [[nodiscard]] std::optional<int> field(u32 which) const {
    const auto value = nvml::read_field(api_, card_, which);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
  }

  // GeForce cards answer with zero.
  [[nodiscard]] std::optional<double> memory_temperature() const {
    const int celsius = field(nvml::kMemoryTemperatureField).value_or(0);
    return celsius != 0 ? std::optional<double>(celsius) : std::nullopt;
  }

  // From Ada on, a card may give only margins: how far it is below its highest working temperature, and the margin,
  // below zero, at which it shuts down. Some cards wrongly give the first as zero or less, so that counts only
  // on a card that is hot, or that has given more before.
  std::optional<double> shutdown_by_margin() {
    nvml::TemperatureMargin margin{nvml::kFirstVersion<nvml::TemperatureMargin>, 0};
    const auto now = scaled(ask<u32>(api_.temperature, nvml::kCoreSensor));
    const auto at_shutdown = field(nvml::kShutdownMarginField);
    if (!now || !at_shutdown || try_call(api_.margin, card_, &margin) != nvml::kSuccess) return std::nullopt;
    constexpr double kHotCelsius = 75;
    had_margin_ = had_margin_ || margin.celsius > 0;
    return had_margin_ || *now >= kHotCelsius ? std::optional(*now + margin.celsius - *at_shutdown) : std::nullopt;
  }

  nvml::Api api_;
  nvml::Handle card_;
  std::string pci_;
  bool under_wddm_;
  std::optional<u64> numa_node_;
  bool holds_page_cache_;
  bool has_c2c_link_;
  bool has_pcie_link_;         // that carries its data
  nvml::Handle memory_owner_;  // the card, or its MIG instance; null where that cannot be found
  bool had_margin_ = false;
  std::unique_ptr<void, std::function<void(nvml::Handle)>> events_;
  bool is_lost_ = false;
  bool loss_announced_ = false;
};

}  // namespace

std::unique_ptr<TelemetrySource> open_nvml(const DeviceInfo& device) {
  const auto api = nvml::start();
  if (!api) return nullptr;

  // Never by number: NVML's order need not be CUDA's.
  nvml::Handle card = nullptr;
  const bool found = (!device.pci.empty() && try_call(api->by_address, device.pci.c_str(), &card) == nvml::kSuccess) ||
                     (!device.uuid.empty() && try_call(api->by_uuid, device.uuid.c_str(), &card) == nvml::kSuccess);
  return found ? std::make_unique<NvmlCard>(*api, card, device) : nullptr;
}

}  // namespace vramwalk
