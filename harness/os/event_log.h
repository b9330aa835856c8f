#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/range.h"

namespace vramwalk::os {

// An entry of Windows' System log.
struct SystemEvent {
  u64 number = 0;  // in the log
  std::string source;
  u32 id = 0;
  std::string data;  // its strings, with blanks between them
};

// The System log of Windows.
class EventLog : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~EventLog() = default;

  // That the next event will have.
  [[nodiscard]] virtual std::optional<u64> next_number() const = 0;
  // The first of the warnings and errors from this number on, oldest first.
  [[nodiscard]] virtual std::vector<SystemEvent> events_from(u64 number) const = 0;
};

// Null where there is none.
std::unique_ptr<EventLog> open_event_log();

}  // namespace vramwalk::os
