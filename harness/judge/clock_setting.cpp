#include "judge/clock_setting.h"

#include "base/units.h"
#include "model/peak_rate.h"

namespace vramwalk {

std::optional<double> offset_mhz_of(const ClockTable& clocks, std::optional<double> driver_offset) {
  if (!driver_offset) return std::nullopt;
  // Under Linux NVML counts two for each megahertz. NVIDIA does not document that, so steps that show otherwise win.
  const auto known =
      filtered(clocks.steps, [](const ClockStep& step) { return step.memory_mhz && step.memory_offset; });
  const auto rise_of = [&](std::optional<double> ClockStep::* figure) {
    return known.empty() ? 0 : (known.back().*figure).value_or(0) - (known.front().*figure).value_or(0);
  };
  const double rise = rise_of(&ClockStep::memory_offset);
  const bool is_in_mhz = rise > 0 && is_same_clock(rise, rise_of(&ClockStep::memory_mhz));
  return is_in_mhz ? *driver_offset : *driver_offset / 2;
}

std::string describe_setting(const ClockTable& clocks, const ClockStep& step) {
  const auto offset = offset_mhz_of(clocks, step.memory_offset);
  if (offset == 0.0) return "the default clock";
  return offset ? fmt::format("{:+.0f} MHz", *offset) : format_mhz(step.memory_mhz.value_or(0));
}

std::string advice_on_setting(const TrialResult& trial, const ClockStep& step) {
  const ClockTable& clocks = trial.telemetry.clocks;
  const DeviceInfo& info = trial.info;
  // Under WSL the tool runs on Windows.
  const bool has_linux_tools = info.platform == Platform::linux_ && !info.under_wddm;
  const double mhz = step.memory_mhz.value_or(0);
  if (const auto offset = offset_mhz_of(clocks, step.memory_offset)) {
    if (*offset == 0) return "Set the memory offset back to 0.";
    return fmt::format(
        "Set the memory offset to {:+.0f} or less in MSI Afterburner{}.", *offset,
        has_linux_tools ? fmt::format(", which is {:+.0f} in LACT or nvidia-settings", 2 * *offset) : "");
  }
  std::string remark;
  if (has_linux_tools && amd_memory_of(info, info.chip) == AmdMemory::gddr6) {
    remark = ", which LACT shows as " + format_mhz(2 * mhz);
  } else if (const double lowest = clocks.steps.front().memory_mhz.value_or(mhz); lowest < mhz) {
    remark = fmt::format(", which is {} above the lowest that was tried", format_mhz(mhz - lowest));
  }
  return fmt::format("Set the memory clock to {} or less{}.", format_mhz(mhz), remark);
}

}  // namespace vramwalk
