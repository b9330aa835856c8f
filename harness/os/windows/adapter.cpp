#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "base/units.h"
#include "os/graphics.h"
#include "os/shared_library.h"
#include "os/windows/graphics_abi.h"

namespace vramwalk::os {
namespace {

const d3dkmt::Api& graphics_kernel() {
  static const d3dkmt::Api api = [] {
    d3dkmt::Api found;
    std::string error;
    if (const auto library = SharedLibrary::open("gdi32.dll", error)) {
#define VRAMWALK_BIND(name, symbol, Parameter) library->bind(found.name, #symbol);
      VRAMWALK_D3DKMT_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
    }
    return found;
  }();
  return api;
}

// A missing entry point is one more way not to know.
template <class Parameter>
bool succeeds(d3dkmt::Status (*function)(Parameter*), std::type_identity_t<Parameter>& parameter) {
  return function != nullptr && function(&parameter) == 0;
}

class KernelAdapter final : public Adapter {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  explicit KernelAdapter(const d3dkmt::OpenAdapter& opened) : handle_(opened.adapter), luid_(opened.luid) {}
  ~KernelAdapter() override { succeeds(api_.close, handle_); }

  // Windows tells no domain. An adapter that is not on the bus gives a number that no bus has.
  [[nodiscard]] std::string pci() const override {
    const auto at = ask<d3dkmt::Address>();
    return at && at->bus <= 0xff ? format_pci_address(0, at->bus, at->device, at->function) : "";
  }

  [[nodiscard]] std::string driver_version() const override {
    const auto parts = ask_or_zeros<d3dkmt::DriverVersion>().parts;
    return parts[3] == 0 ? "" : fmt::format("{}.{}.{}.{}", parts[3], parts[2], parts[1], parts[0]);
  }

  [[nodiscard]] std::string vbios() const override {
    auto text = ask_or_zeros<d3dkmt::GpuVersion>().bios;
    text.back() = 0;
    return narrow(text.data());
  }

  [[nodiscard]] std::optional<VideoMemory> video_memory() const override {
    d3dkmt::VideoMemoryQuery card{.adapter = handle_};
    d3dkmt::VideoMemoryQuery host{.adapter = handle_, .segments = d3dkmt::Segments::non_local};
    if (!succeeds(api_.video_memory, card)) return std::nullopt;
    succeeds(api_.video_memory, host);
    return VideoMemory{card.budget, card.usage, host.usage};
  }

  [[nodiscard]] AdapterPerformance performance() const override {
    const auto now = ask_or_zeros<d3dkmt::Performance>();
    const auto limits = ask_or_zeros<d3dkmt::PerformanceLimits>();
    return {now.temperature / 10.0, limits.throttling_temperature / 10.0, limits.damage_temperature / 10.0,
            ratio(ask_or_zeros<d3dkmt::EnginePerformance>().clock, 1'000'000), ratio(now.memory_clock, 1'000'000)};
  }

  [[nodiscard]] std::optional<u64> resident_bytes() const override {
    const auto adapter = statistics<d3dkmt::AdapterStatistics>();
    if (!adapter) return std::nullopt;
    u64 bytes = 0;
    for (u32 index = 0; index < adapter->segments; ++index) {
      const auto segment = statistics<d3dkmt::SegmentStatistics>(index);
      if (!segment) return std::nullopt;
      if (segment->is_aperture == 0 && (segment->properties & d3dkmt::SegmentStatistics::kInSystemMemory) == 0)
        bytes += segment->resident;
    }
    return bytes;
  }

  [[nodiscard]] std::vector<double> engine_seconds() const override {
    std::vector<double> seconds(statistics<d3dkmt::AdapterStatistics>().value_or(d3dkmt::AdapterStatistics{}).engines);
    for (u32 index = 0; index < seconds.size(); ++index) {
      const auto engine = statistics<d3dkmt::EngineStatistics>(index);
      if (!engine) return {};
      seconds[index] = ratio(engine->running_time, 10'000'000);
    }
    return seconds;
  }

 private:
  template <class Answer>
  [[nodiscard]] std::optional<Answer> statistics(u32 index = 0) const {
    d3dkmt::StatisticsQuery query{.type = Answer::kType, .luid = luid_, .index = index};
    if (!succeeds(api_.statistics, query)) return std::nullopt;
    Answer answer{};
    std::memcpy(&answer, query.answer.data(), sizeof answer);
    return answer;
  }

  template <class Answer>
  [[nodiscard]] std::optional<Answer> ask() const {
    Answer answer{};
    d3dkmt::InfoQuery query{handle_, Answer::kType, &answer, sizeof answer};
    return succeeds(api_.info, query) ? std::optional(answer) : std::nullopt;
  }

  template <class Answer>
  [[nodiscard]] Answer ask_or_zeros() const {
    return ask<Answer>().value_or(Answer{});
  }

  const d3dkmt::Api& api_ = graphics_kernel();
  d3dkmt::AdapterHandle handle_;
  LUID luid_;
};

}  // namespace

std::vector<u64> adapter_luids() {
  // The first call only counts.
  d3dkmt::ListAdapters list;
  if (!succeeds(graphics_kernel().list_adapters, list)) return {};
  std::vector<d3dkmt::ListedAdapter> adapters(list.count);
  list.adapters = adapters.data();
  adapters.resize(succeeds(graphics_kernel().list_adapters, list) ? list.count : 0);
  for (const d3dkmt::ListedAdapter& each : adapters) succeeds(graphics_kernel().close, each.adapter);
  return transformed(adapters, [](const d3dkmt::ListedAdapter& each) { return std::bit_cast<u64>(each.luid); });
}

std::unique_ptr<Adapter> open_adapter(std::optional<u64> luid) {
  d3dkmt::OpenAdapter request{std::bit_cast<LUID>(luid.value_or(0))};
  return luid && succeeds(graphics_kernel().open, request) ? std::make_unique<KernelAdapter>(request) : nullptr;
}

}  // namespace vramwalk::os
