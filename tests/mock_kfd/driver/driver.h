// Plays the kernel's /dev/kfd for one process. It follows the runtime's source and <linux/kfd_ioctl.h>, and has no
// shared virtual memory, scratch memory or debugger interface.
#pragma once

#include "mock_kfd/driver/card.h"
#include "mock_kfd/engines/engine.h"

namespace vramwalk::mock_kfd {

class Driver {
 public:
  // Made at first use, and never destroyed: the runtime calls in while the process exits.
  static Driver& instance();

  // Whether the descriptor came from open_node(). Asking does not start the driver.
  static bool is_node(int descriptor);

  [[nodiscard]] int open_node() const;

  // Null where there is none.
  Card* card_at(u64 index) { return index < cards_.size() ? &cards_[index] : nullptr; }

  // Serves an ioctl, and returns its errno.
  int serve(unsigned long request, void* arguments);

 private:
  Driver();

  int get_version(kfd_ioctl_get_version_args& arguments) const;
  int get_clock_counters(kfd_ioctl_get_clock_counters_args& arguments);
  int get_apertures(kfd_ioctl_get_process_apertures_new_args& arguments) const;
  int get_available_memory(kfd_ioctl_get_available_memory_args& arguments);
  int create_queue(kfd_ioctl_create_queue_args& arguments);
  int destroy_queue(u32 id);

  Settings settings_ = read_settings();
  Memory memory_{settings_};
  Events events_;
  Resets resets_{settings_, events_};
  Clock clock_;
  std::vector<Card> cards_;

  std::mutex queues_mutex_;
  std::map<u32, Engine> queues_;
};

}  // namespace vramwalk::mock_kfd
