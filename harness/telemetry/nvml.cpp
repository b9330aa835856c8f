#include <fmt/core.h>

#include <functional>
#include <utility>

#include "os/shared_library.h"
#include "telemetry/nvml_abi.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

template <class Function, class... Arguments>
int try_call(Function* function, Arguments... arguments) {
  return function == nullptr ? -1 : function(arguments...);
}

std::optional<double> scaled(std::optional<u64> number, double factor = 1) {
  return number ? std::optional(static_cast<double>(*number) * factor) : std::nullopt;
}

std::vector<std::string> reasons_in(u64 bits) {
  std::vector<std::string> reasons;
  for (const auto& [mask, name] : {std::pair{nvml::kPowerCapReason, kPowerCap},
                                   {nvml::kSoftThermalReason | nvml::kHardThermalReason, "heat"},
                                   {nvml::kPowerBrakeReason, "power brake"},
                                   {nvml::kSlowdownReason, "hardware slowdown"}}) {
    if ((bits & static_cast<u64>(mask)) != 0) reasons.emplace_back(name);
  }
  return reasons;
}

class NvmlCard final : public TelemetrySource {
 public:
  NvmlCard(const nvml::Api& api, nvml::Handle card, std::string pci) : api_(api), card_(card), pci_(std::move(pci)) {
    nvml::Handle events = nullptr;
    if (try_call(api_.create_events, &events) != nvml::kSuccess) return;
    events_ = {events, [free = api_.free_events](nvml::Handle set) { try_call(free, set); }};
    // Xids alone: one kind that the card lacks would register nothing.
    if (try_call(api_.register_events, card_, u64{nvml::kXidEvents}, events) != nvml::kSuccess) events_.reset();
  }

  Health health() override {
    Health health{text_of(api_.driver_version),
                  text_of(api_.vbios, card_),
                  text_of(api_.serial, card_),
                  ask<u32>(api_.link_generation),
                  ask<u32>(api_.link_width),
                  ask<u32>(api_.full_link_width),
                  scaled(ask<u32>(api_.power_limit), 1e-3),
                  {}};
    const auto keep = [&](const char* name, std::optional<u64> count) {
      if (count) health.counters[name] = *count;
    };
    keep(counters::kCorrected, ask<u64>(api_.ecc_errors, nvml::kCorrected, nvml::kVolatile));
    keep(counters::kUncorrected, ask<u64>(api_.ecc_errors, nvml::kUncorrected, nvml::kVolatile));
    keep(counters::kLifetimeCorrected, ask<u64>(api_.ecc_errors, nvml::kCorrected, nvml::kAggregate));
    keep(counters::kLifetimeUncorrected, ask<u64>(api_.ecc_errors, nvml::kUncorrected, nvml::kAggregate));
    keep(counters::kLinkReplays, ask<u32>(api_.replays));

    u32 for_corrected = 0;
    u32 for_uncorrected = 0;
    u32 pending = 0;
    if (const auto failed = ask<u32>(api_.remapped_rows, &for_corrected, &for_uncorrected, &pending)) {
      keep(counters::kRetired, u64{for_corrected} + for_uncorrected);
      keep(counters::kPendingRemaps, pending);
      keep(counters::kFailedRemaps, failed);
    } else if (const auto pages = retired_pages(nvml::kRetiredForSingleBits)) {
      keep(counters::kRetired, *pages + retired_pages(nvml::kRetiredForDoubleBit).value_or(0));
      keep(counters::kPendingRemaps, ask<u32>(api_.pages_pending));
    }
    return health;
  }

  Sensors sensors() override {
    const auto reasons = ask<u64>(api_.reasons != nullptr ? api_.reasons : api_.old_reasons);
    return {scaled(ask<u32>(api_.temperature, nvml::kCoreSensor)),
            std::nullopt,
            memory_temperature(),
            scaled(ask<u32>(api_.power), 1e-3),
            scaled(ask<u32>(api_.clock, nvml::kCoreClock)),
            scaled(ask<u32>(api_.clock, nvml::kMemoryClock)),
            reasons_in(reasons.value_or(0)),
            other_processes()};
  }

  ThermalLimits limits() override {
    return {scaled(ask<u32>(api_.threshold, nvml::kShutdown)), std::nullopt, std::nullopt};
  }

  std::vector<std::string> announcements() override {
    constexpr size_t kMostAtOnce = 64;
    std::vector<std::string> lines;
    nvml::EventData event{};
    while (events_ && lines.size() < kMostAtOnce &&
           try_call(api_.await_event, events_.get(), &event, 0U) == nvml::kSuccess) {
      lines.push_back(fmt::format("NVRM: Xid (PCI:{}): {}", pci_.substr(0, pci_.find('.')), event.xid));
    }
    if (is_lost_ && !std::exchange(loss_announced_, true))
      lines.push_back(fmt::format("NVRM: GPU {}: GPU is lost", pci_));
    return lines;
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

  template <class Function, class... Arguments>
  static std::string text_of(Function* function, Arguments... arguments) {
    constexpr u32 kLongest = 127;
    std::array<char, kLongest + 1> text{};
    return try_call(function, arguments..., text.data(), kLongest) == nvml::kSuccess ? text.data() : "";
  }

  [[nodiscard]] std::optional<u64> retired_pages(int cause) const {
    u32 count = 0;
    const int status = try_call(api_.retired_pages, card_, cause, &count, nullptr);
    return status == nvml::kSuccess || status == nvml::kInsufficientSize ? std::optional<u64>(count) : std::nullopt;
  }

  // GeForce cards answer with zero.
  [[nodiscard]] std::optional<double> memory_temperature() const {
    nvml::FieldValue field{};
    field.field = nvml::kMemoryTemperatureField;
    const bool answered = try_call(api_.fields, card_, 1, &field) == nvml::kSuccess && field.status == nvml::kSuccess;
    const auto celsius = static_cast<u32>(field.value);
    return answered && field.type != nvml::kDoubleValue && celsius != 0 ? scaled(celsius) : std::nullopt;
  }

  // By count: in a container the process numbers are the host's, and ours cannot be told.
  [[nodiscard]] std::optional<u64> other_processes() const {
    u32 count = 64;
    std::vector<u64> processes(count * nvml::kProcessInfoBytes / sizeof(u64));
    const int status = try_call(api_.processes, card_, &count, processes.data());
    return status == nvml::kSuccess || status == nvml::kInsufficientSize ? std::optional(subtract_or_zero(count, 1))
                                                                         : std::nullopt;
  }

  nvml::Api api_;
  nvml::Handle card_;
  std::string pci_;
  std::unique_ptr<void, std::function<void(nvml::Handle)>> events_;
  bool is_lost_ = false;
  bool loss_announced_ = false;
};

}  // namespace

std::unique_ptr<TelemetrySource> open_nvml(const DeviceInfo& device) {
  std::string error;
  const auto library = os::SharedLibrary::open("libnvidia-ml.so.1", error);
  if (!library) return nullptr;
  nvml::Api api;
#define VRAMWALK_BIND(name, symbol, parameters) library->bind(api.name, #symbol);
  VRAMWALK_NVML_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
  if (try_call(api.init) != nvml::kSuccess) return nullptr;

  // Never by number: NVML's order need not be CUDA's.
  nvml::Handle card = nullptr;
  const bool found = (!device.pci.empty() && try_call(api.by_address, device.pci.c_str(), &card) == nvml::kSuccess) ||
                     (!device.uuid.empty() && try_call(api.by_uuid, device.uuid.c_str(), &card) == nvml::kSuccess);
  return found ? std::make_unique<NvmlCard>(api, card, device.pci) : nullptr;
}

}  // namespace vramwalk
