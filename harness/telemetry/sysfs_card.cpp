// A card as the kernel shows it. Any read can fail during a reset, which makes a missing sample and no fault.
#include <bit>

#include "base/text.h"
#include "device/kfd.h"
#include "device/sysfs.h"
#include "os/files.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

std::optional<double> quantity_in(const os::Path& path, double unit) {
  const auto number = os::read_number(path);
  return number ? std::optional(static_cast<double>(*number) / unit) : std::nullopt;
}

// From the third on, each generation doubles the rate.
std::optional<u64> generation_of(std::optional<u64> gigatransfers) {
  if (!gigatransfers) return std::nullopt;
  return *gigatransfers < 8 ? (*gigatransfers / 5) + 1 : static_cast<u64>(std::bit_width(*gigatransfers) - 1);
}

std::string kernel_release() { return os::read_attribute(os::system_path("/proc/sys/kernel/osrelease")).value_or(""); }

bool is_linux_6_10_or_later() {
  const std::string release = kernel_release();
  const auto parts = split(std::string_view(release).substr(0, release.find('-')), '.');
  return parts.size() > 1 && std::pair(whole_number(parts[0]).value_or(0), whole_number(parts[1]).value_or(0)) >=
                                 std::pair<u64, u64>(6, 10);
}

// Each line ends in R for reserved, P for pending or F for failed.
void read_bad_pages(std::string_view lines, Health& health) {
  const auto count = [&](std::string_view ending) {
    return static_cast<u64>(std::ranges::count_if(
        split(lines, '\n'), [&](std::string_view line) { return trimmed(line).ends_with(ending); }));
  };
  const u64 known = count(": R") + count(": P");
  health.counters[counters::kRetired] = known + count(": F");
  health.counters[counters::kPendingRemaps] = count(": P");
  // Before Linux 6.10, amdgpu looks up every page's state at the wrong address, and prints F. Any other letter shows
  // that this driver has the fix.
  if (count(": F") > 0 && known == 0 && !is_linux_6_10_or_later()) {
    health.alarms.emplace_back(alarms::kUnknownPageState);
  } else {
    health.counters[counters::kFailedRemaps] = count(": F");
  }
}

class SysfsCard final : public TelemetrySource {
 public:
  explicit SysfsCard(const DeviceInfo& card)
      : pci_(card.pci),
        device_(pci_folder(pci_)),
        gpu_id_(find_kfd_node(pci_).value_or(KfdNode{}).gpu_id),
        own_processes_(card.backend == "hip" ? 1 : 0),
        is_driver_in_kernel_(card.vendor != "NVIDIA") {
    if (const auto monitors = os::entries_of(device_ / "hwmon"); !monitors.empty()) monitor_ = monitors.front();
    for (const std::string sensor : {"temp1", "temp2", "temp3"}) {
      if (!os::exists(monitor_ / (sensor + "_input"))) continue;
      const std::string label = os::read_attribute(monitor_ / (sensor + "_label")).value_or("edge");
      // Intel's xe has its own names for two of amdgpu's sensors.
      const std::map<std::string, std::string> of_xe{{"pkg", "edge"}, {"vram", "mem"}};
      sensors_[of_xe.contains(label) ? of_xe.at(label) : label] = sensor;
    }
  }

  Health health() override {
    const auto text = [&](const std::string& file) { return os::read_attribute(device_ / file).value_or(""); };
    const PcieLink link = pcie_link_of(pci_);
    Health health{text("driver/module/version"),
                  text("vbios_version"),
                  text("serial_number"),
                  generation_of(link.gigatransfers),
                  link.lanes,
                  link.card_lanes,
                  quantity_in(monitor_ / "power1_cap", 1e6),
                  {}};
    health.slot_link_width = link.slot_lanes;
    const auto id = [&](const char* file) { return whole_number(replaced(text(file), "0x", ""), 16); };
    if (const auto maker = id("subsystem_vendor"))
      health.subsystem = static_cast<u32>((id("subsystem_device").value_or(0) << 16U) | *maker);
    // A module that came with the kernel has no version of its own. NVIDIA's does not come with it.
    if (health.driver.empty() && is_driver_in_kernel_) health.driver = kernel_release();
    if (const auto replays = os::read_number(device_ / "pcie_replay_count"))
      health.counters[counters::kLinkReplays] = *replays;

    // A driver that counts through ACA, as on newer Instinct cards, has the same lines under another name.
    const auto ras_file = [&](const std::string& block) {
      const std::string aca = "ras/aca_" + block;
      return os::exists(device_ / aca) ? aca : "ras/" + block + "_err_count";
    };
    const std::string xgmi_errors = text(ras_file("xgmi_wafl"));
    for (const auto& [key, counter] :
         {std::pair{"ce:", counters::kPeerLinkErrors}, {"ue:", counters::kPeerLinkFailures}}) {
      if (const auto count = os::number_after(xgmi_errors, key)) health.counters[counter] = *count;
    }

    const std::string errors = text(ras_file("umc"));
    if (const auto corrected = os::number_after(errors, "ce:")) health.counters[counters::kCorrected] = *corrected;
    if (const auto uncorrected = os::number_after(errors, "ue:"))
      health.counters[counters::kUncorrected] = *uncorrected + os::number_after(errors, "de:").value_or(0);
    health.ecc_enabled = os::exists(device_ / ras_file("umc"));
    health.other_programs = describe_holders(rocm_processes().value_or(std::vector<MemoryHolder>()));
    if (const auto pages = os::read_attribute(device_ / "ras/gpu_vram_bad_pages")) read_bad_pages(*pages, health);
    return health;
  }

  Sensors sensors() override {
    const PcieState link = pcie_state_of(pci_);
    Sensors read{temperature("edge", "_input"),
                 temperature("junction", "_input"),
                 temperature("mem", "_input"),
                 quantity_in(monitor_ / "power1_average", 1e6),
                 quantity_in(monitor_ / "freq1_input", 1e6),
                 quantity_in(monitor_ / "freq2_input", 1e6),
                 {},
                 other_processes(),
                 generation_of(link.gigatransfers),
                 link.lanes};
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

  // Only ROCm's programs are listed. The driver itself holds a few hundred MiB of a large card.
  bool is_in_use() override {
    const u64 total = amdgpu_total_bytes(pci_).value_or(0);
    const auto processes = rocm_processes();
    return (processes && !processes->empty()) || total - amdgpu_free_bytes(pci_).value_or(total) > total / 16;
  }

 private:
  // A card gives zero for a sensor that it lacks.
  [[nodiscard]] std::optional<double> temperature(const std::string& label, const char* suffix) const {
    const auto sensor = sensors_.find(label);
    const auto celsius =
        sensor == sensors_.end() ? std::nullopt : quantity_in(monitor_ / (sensor->second + suffix), 1e3);
    return celsius > 0.0 ? celsius : std::nullopt;
  }

  // Every ROCm process has a file for each GPU. Those that hold memory on this one use it.
  [[nodiscard]] std::optional<std::vector<MemoryHolder>> rocm_processes() const {
    const auto processes = os::entries_of(os::system_path("/sys/class/kfd/kfd/proc"));
    if (processes.empty() || gpu_id_.empty()) return std::nullopt;
    std::vector<MemoryHolder> holders;
    for (const os::Path& process : processes) {
      const u64 bytes = os::read_number(process / ("vram_" + gpu_id_)).value_or(0);
      if (bytes <= 16 * kMiB) continue;
      const std::string id = process.filename().string();
      holders.push_back({whole_number(id).value_or(0),
                         os::read_attribute(os::system_path("/proc/" + id + "/comm")).value_or(""), bytes});
    }
    return holders;
  }

  [[nodiscard]] std::optional<u64> other_processes() const {
    const auto processes = rocm_processes();
    return processes ? std::optional(subtract_or_zero(processes->size(), own_processes_)) : std::nullopt;
  }

  std::string pci_;
  os::Path device_;
  os::Path monitor_ = "/nonexistent";
  std::string gpu_id_;
  u64 own_processes_;
  bool is_driver_in_kernel_;
  std::map<std::string, std::string> sensors_;  // by label
};

}  // namespace

std::unique_ptr<TelemetrySource> open_sysfs(const DeviceInfo& device) {
  return device.pci.empty() ? nullptr : std::make_unique<SysfsCard>(device);
}

}  // namespace vramwalk
