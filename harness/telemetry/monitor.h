#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>

#include "model/event.h"

namespace vramwalk {

// Watches a card from a thread of its own. A call that sticks there holds nothing else up for more than a moment:
// the thread is left behind, and ends with the worker.
class Monitor : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  // What the card said last.
  struct Reading {
    u64 number = 0;
    Health health;
    Sensors sensors;
  };

  // `sink` is called from that thread, and never once `finish` has returned.
  Monitor(const Job& job, EventSink sink);
  ~Monitor() { finish(); }

  // So that the counters are known from before any load. Says whether it came in time.
  [[nodiscard]] bool await_first_reading() const;
  // A clock is held down for a moment whenever it changes. After such a reading, this waits for enough further ones.
  void await_end_of_slowdown() const;
  // As at the first reading. It is known only for a job that waits for that reading before it opens the card.
  [[nodiscard]] bool is_in_use() const;
  [[nodiscard]] std::optional<Reading> latest() const;
  // Why the card must not be loaded any further, if it is too hot.
  [[nodiscard]] std::optional<std::string> overheating() const;
  // Takes the last reading. Any thread may call it.
  void finish();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace vramwalk
