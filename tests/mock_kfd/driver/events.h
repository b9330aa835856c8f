// KFD's events, by which the runtime sleeps on signals and hears of faults. The ioctls return an errno.
#pragma once

#include <linux/kfd_ioctl.h>

#include <condition_variable>
#include <map>
#include <mutex>

#include "base/range.h"

namespace vramwalk::mock_kfd {

class Events {
 public:
  int create(kfd_ioctl_create_event_args& arguments);
  int destroy(u32 id);
  int set(u32 id);
  int reset(u32 id);
  int wait(kfd_ioctl_wait_events_args& arguments);

  // Sets every event of a KFD_IOC_EVENT_ type.
  void set_all(u32 type, const kfd_event_data& details = {});

 private:
  struct Event {
    u32 type = 0;
    bool resets_itself = false;
    bool is_set = false;
    u64 age = 1;  // grows each time it is set
    kfd_event_data details{};

    void set() {
      is_set = true;
      ++age;
    }
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<u32, Event> events_;
};

}  // namespace vramwalk::mock_kfd
