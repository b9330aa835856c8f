// A card as the kernel shows it. Any read can fail during a reset, which makes a missing sample and no fault.
#include <bit>

#include "core/text.h"
#include "device/sysfs.h"
#include "os/files.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

std::optional<u64> number_in(const os::Path& path) { return whole_number(os::read_attribute(path).value_or("")); }

std::optional<double> quantity_in(const os::Path& path, double unit) {
  const auto number = number_in(path);
  return number ? std::optional(static_cast<double>(*number) / unit) : std::nullopt;
}

// "16.0 GT/s PCIe". From the third on, each generation doubles the rate.
std::optional<u64> generation_of(const std::string& speed) {
  const auto transfers = whole_number(speed.substr(0, speed.find_first_of(". ")));
  if (!transfers) return std::nullopt;
  return *transfers < 8 ? (*transfers / 5) + 1 : static_cast<u64>(std::bit_width(*transfers) - 1);
}

class SysfsCard final : public TelemetrySource {
 public:
  SysfsCard(const std::string& pci, bool through_rocm)
      : device_(os::system_path("/sys/bus/pci/devices") / pci),
        gpu_id_(find_kfd_node(pci).value_or(KfdNode{}).gpu_id),
        own_processes_(through_rocm ? 1 : 0) {
    // A partition of an MI300 has its number in the function digit.
    if (!os::exists(device_)) device_.replace_extension(".0");
    if (const auto monitors = os::entries_of(device_ / "hwmon"); !monitors.empty()) monitor_ = monitors.front();
    for (const std::string sensor : {"temp1", "temp2", "temp3"}) {
      if (os::exists(monitor_ / (sensor + "_input")))
        sensors_[os::read_attribute(monitor_ / (sensor + "_label")).value_or("edge")] = sensor;
    }
  }

  Health health() override {
    const auto text = [&](const char* file) { return os::read_attribute(device_ / file).value_or(""); };
    Health health{text("driver/module/version"),
                  text("vbios_version"),
                  text("serial_number"),
                  generation_of(text("max_link_speed")),
                  number_in(device_ / "current_link_width"),
                  number_in(device_ / "max_link_width"),
                  quantity_in(monitor_ / "power1_cap", 1e6),
                  {}};
    // A module that came with the kernel has no version of its own.
    if (health.driver.empty())
      health.driver = os::read_attribute(os::system_path("/proc/sys/kernel/osrelease")).value_or("");
    if (const auto replays = number_in(device_ / "pcie_replay_count"))
      health.counters[counters::kLinkReplays] = *replays;

    const std::string errors = text("ras/umc_err_count");
    if (const auto corrected = os::number_after(errors, "ce:")) health.counters[counters::kCorrected] = *corrected;
    if (const auto uncorrected = os::number_after(errors, "ue:")) {
      health.counters[counters::kUncorrected] = *uncorrected + os::number_after(errors, "de:").value_or(0);
    }
    if (const auto pages = os::read_attribute(device_ / "ras/gpu_vram_bad_pages")) {
      for (const auto& [flag, name] : {std::pair{": R", counters::kRetired},
                                       {": P", counters::kPendingRemaps},
                                       {": F", counters::kFailedRemaps}}) {
        const auto has_flag = [ending = flag](std::string_view line) { return trimmed(line).ends_with(ending); };
        health.counters[name] = static_cast<u64>(std::ranges::count_if(split(*pages, '\n'), has_flag));
      }
    }
    return health;
  }

  Sensors sensors() override {
    Sensors read{temperature("edge", "_input"),
                 temperature("junction", "_input"),
                 temperature("mem", "_input"),
                 quantity_in(monitor_ / "power1_average", 1e6),
                 quantity_in(monitor_ / "freq1_input", 1e6),
                 quantity_in(monitor_ / "freq2_input", 1e6),
                 {},
                 other_processes()};
    if (!read.watts) read.watts = quantity_in(monitor_ / "power1_input", 1e6);
    // amdgpu gives no reasons in text. A card at a limit holds itself there by its clocks.
    const auto has_reached = [](std::optional<double> value, std::optional<double> limit) {
      return value && limit > 0.0 && *value >= 0.98 * *limit;
    };
    if (has_reached(read.watts, quantity_in(monitor_ / "power1_cap", 1e6))) read.throttle.emplace_back(kPowerCap);
    if (has_reached(read.core_celsius, temperature("edge", "_crit")) ||
        has_reached(read.hotspot_celsius, temperature("junction", "_crit")) ||
        has_reached(read.memory_celsius, temperature("mem", "_crit"))) {
      read.throttle.emplace_back("heat");
    }
    return read;
  }

  ThermalLimits limits() override {
    ThermalLimits limits{temperature("edge", "_emergency"), temperature("junction", "_emergency"),
                         temperature("mem", "_emergency")};
    // Before Vega there is one sensor, and its critical value is where the card shuts down.
    if (!limits.core_celsius && sensors_.size() == 1) limits.core_celsius = temperature("edge", "_crit");
    return limits;
  }

 private:
  [[nodiscard]] std::optional<double> temperature(const std::string& label, const char* suffix) const {
    const auto sensor = sensors_.find(label);
    return sensor == sensors_.end() ? std::nullopt : quantity_in(monitor_ / (sensor->second + suffix), 1e3);
  }

  // Every ROCm process has a file for each GPU. Those that hold memory on this one use it.
  [[nodiscard]] std::optional<u64> other_processes() const {
    const auto processes = os::entries_of(os::system_path("/sys/class/kfd/kfd/proc"));
    if (processes.empty() || gpu_id_.empty()) return std::nullopt;
    const auto uses_card = [&](const os::Path& process) {
      return number_in(process / ("vram_" + gpu_id_)) > 16 * kMiB;
    };
    return subtract_or_zero(static_cast<u64>(std::ranges::count_if(processes, uses_card)), own_processes_);
  }

  os::Path device_;
  os::Path monitor_ = "/nonexistent";
  std::string gpu_id_;
  u64 own_processes_;
  std::map<std::string, std::string> sensors_;  // by label
};

}  // namespace

std::unique_ptr<TelemetrySource> open_sysfs(const DeviceInfo& device) {
  return device.pci.empty() ? nullptr : std::make_unique<SysfsCard>(device.pci, device.backend == "hip");
}

}  // namespace vramwalk
