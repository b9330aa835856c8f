// KFD tells of a card's reset to every process that has /dev/kfd open, whether or not it uses that card. Here the news
// goes through the file "resets" in MOCK_KFD_ROOT, which has a line for each: "0 reset", or "1 ecc".
#pragma once

#include <thread>

#include "mock_kfd/driver/events.h"
#include "mock_kfd/settings.h"
#include "os/file.h"

namespace vramwalk::mock_kfd {

struct Reset {
  u64 card = 0;
  bool by_ecc = false;
};

class Resets {
 public:
  // Resets that came before this are not heard of.
  Resets(const Settings& settings, Events& events);

  void announce(Reset reset) const;

 private:
  void listen(const std::stop_token& stop);
  void raise(Reset reset);

  Events& events_;
  os::File writer_;
  os::File reader_;
  std::jthread listener_;
};

}  // namespace vramwalk::mock_kfd
