#include "mock_kfd/driver/events.h"

#include <cerrno>
#include <chrono>
#include <span>

#include "mock_kfd/driver/memory.h"

namespace vramwalk::mock_kfd {
namespace {

// From KFD 1.14 on, a signal's entry starts with the age at which the caller last saw it. Older callers leave it 0.
u64& last_age_in(kfd_event_data& entry) { return reinterpret_cast<u64&>(entry); }

}  // namespace

int Events::create(kfd_ioctl_create_event_args& arguments) {
  const std::scoped_lock lock(mutex_);
  u32 id = 1;
  while (events_.contains(id)) ++id;
  events_[id] = {arguments.event_type, arguments.auto_reset != 0};
  arguments.event_id = arguments.event_slot_index = arguments.event_trigger_data = id;
  arguments.event_page_offset = arguments.event_type == KFD_IOC_EVENT_SIGNAL ? Memory::kEventPageOffset : 0;
  return 0;
}

int Events::destroy(u32 id) {
  const std::scoped_lock lock(mutex_);
  return events_.erase(id) == 1 ? 0 : EINVAL;
}

int Events::set(u32 id) {
  const std::scoped_lock lock(mutex_);
  if (!events_.contains(id)) return EINVAL;
  events_[id].set();
  changed_.notify_all();
  return 0;
}

int Events::reset(u32 id) {
  const std::scoped_lock lock(mutex_);
  if (!events_.contains(id)) return EINVAL;
  events_[id].is_set = false;
  return 0;
}

void Events::set_all(u32 type, const kfd_event_data& details) {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, event] : events_) {
    if (event.type != type) continue;
    event.set();
    event.details = details;
  }
  changed_.notify_all();
}

int Events::wait(kfd_ioctl_wait_events_args& arguments) {
  const std::span entries(reinterpret_cast<kfd_event_data*>(arguments.events_ptr), arguments.num_events);
  std::unique_lock lock(mutex_);

  // By its age a waiter notices an event that another waiter has already taken.
  std::map<u32, u64> ages;
  for (kfd_event_data& entry : entries) {
    if (!events_.contains(entry.event_id)) return EINVAL;
    ages[entry.event_id] = last_age_in(entry) != 0 ? last_age_in(entry) : events_[entry.event_id].age;
  }
  const auto has_come = [&](const kfd_event_data& entry) {
    const auto event = events_.find(entry.event_id);
    return event != events_.end() && (event->second.is_set || event->second.age != ages[entry.event_id]);
  };
  const bool is_complete = changed_.wait_for(lock, std::chrono::milliseconds(arguments.timeout), [&] {
    return arguments.wait_for_all != 0 ? std::ranges::all_of(entries, has_come)
                                       : std::ranges::any_of(entries, has_come);
  });
  arguments.wait_result = is_complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  if (!is_complete) return 0;

  for (kfd_event_data& entry : entries) {
    if (!has_come(entry)) continue;
    Event& event = events_[entry.event_id];
    event.is_set = !event.resets_itself;
    if (event.type == KFD_IOC_EVENT_MEMORY) {
      entry.memory_exception_data = event.details.memory_exception_data;
    } else if (event.type == KFD_IOC_EVENT_HW_EXCEPTION) {
      entry.hw_exception_data = event.details.hw_exception_data;
    } else if (last_age_in(entry) != 0) {
      last_age_in(entry) = event.age;
    }
  }
  return 0;
}

}  // namespace vramwalk::mock_kfd
