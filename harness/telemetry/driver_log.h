#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>

#include "model/device_info.h"
#include "os/event_log.h"

namespace vramwalk {

// The lines that the system logs about one card from now on, or from the position that an earlier worker had got to.
class DriverLog : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~DriverLog() = default;

  // Nothing where the log cannot be read.
  [[nodiscard]] virtual std::optional<u64> position() const = 0;
  virtual std::vector<std::string> new_lines() = 0;
};

// That of the Linux kernel.
std::unique_ptr<DriverLog> follow_kernel_log(const DeviceInfo& card, std::optional<u64> position);
// The display driver's events in Windows.
std::unique_ptr<DriverLog> follow_event_log(std::unique_ptr<os::EventLog> log, const DeviceInfo& card,
                                            std::optional<u64> position);

inline std::unique_ptr<DriverLog> follow_driver_log(const DeviceInfo& card, std::optional<u64> position) {
  auto events = os::open_event_log();
  return events ? follow_event_log(std::move(events), card, position) : follow_kernel_log(card, position);
}

}  // namespace vramwalk
