#include <array>

#include "base/text.h"
#include "telemetry/driver_log.h"

namespace vramwalk {
namespace {

// Windows itself logs this, under the source "Display", after it has reset a card. Its data is the driver's name.
constexpr u32 kResetEvent = 4101;

bool is_driver_of(std::string_view vendor, std::string_view name) {
  constexpr auto kDrivers = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"NVIDIA", "nvlddmkm"}, {"AMD", "amdkmd"}, {"AMD", "amdwddmg"}, {"AMD", "amduw"}, {"Intel", "igfx"}});
  return std::ranges::any_of(kDrivers, [&](const auto& driver) {
    return driver.first == vendor && lower_case(name).starts_with(driver.second);
  });
}

// NVIDIA's "GPUID: 100" is the card on bus 1.
std::optional<u64> bus_named_in(std::string_view data) {
  constexpr std::string_view kLead = "GPUID:";
  const size_t at = data.find(kLead);
  if (at == std::string_view::npos) return std::nullopt;
  const auto id = whole_number(split(trimmed(data.substr(at + kLead.size())), ' ').front(), 16);
  return id ? std::optional(*id >> 8U) : std::nullopt;
}

class DisplayEvents final : public DriverLog {
 public:
  DisplayEvents(std::unique_ptr<os::EventLog> log, const DeviceInfo& card, std::optional<u64> position)
      : log_(std::move(log)), vendor_(card.vendor), next_(position ? position : log_->next_number()) {
    if (const auto fields = split(card.pci, ':'); fields.size() == 3) bus_ = whole_number(fields[1], 16);
  }

  [[nodiscard]] std::optional<u64> position() const override { return next_; }

  std::vector<std::string> new_lines() override {
    std::vector<std::string> lines;
    if (!next_) return lines;
    for (const os::SystemEvent& event : log_->events_from(*next_)) {
      next_ = event.number + 1;
      if (const auto line = line_for(event)) lines.push_back(*line);
    }
    return lines;
  }

 private:
  // In Event Viewer's words, which the table of driver messages knows.
  [[nodiscard]] std::optional<std::string> line_for(const os::SystemEvent& event) const {
    if (event.source == "Display" && event.id == kResetEvent && is_driver_of(vendor_, event.data))
      return fmt::format("Display driver {} stopped responding and has recovered", event.data);
    if (!is_driver_of(vendor_, event.source)) return std::nullopt;
    const std::string heading = fmt::format("Event ID {} from source {}", event.id, event.source);
    const auto bus = bus_named_in(event.data);
    // Its text might fail this card for another's error.
    if (!bus || !bus_) return heading + ", for this or another card";
    return bus == bus_ ? std::optional(heading + ": " + event.data) : std::nullopt;
  }

  std::unique_ptr<os::EventLog> log_;
  std::string vendor_;
  std::optional<u64> bus_;
  std::optional<u64> next_;
};

}  // namespace

std::unique_ptr<DriverLog> follow_event_log(std::unique_ptr<os::EventLog> log, const DeviceInfo& card,
                                            std::optional<u64> position) {
  return std::make_unique<DisplayEvents>(std::move(log), card, position);
}

}  // namespace vramwalk
