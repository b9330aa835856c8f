#pragma once

#include <boost/core/noncopyable.hpp>
#include <functional>
#include <future>
#include <thread>

namespace vramwalk {

// Ends the program in time even if its main thread is stuck, as on a dead file server or in sysfs.
class HardLimit : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  // Just before the limit, `last_words` runs on a thread of its own, since it may stick too.
  HardLimit(double seconds, std::function<void()> last_words, std::function<int()> exit_code);
  ~HardLimit();

 private:
  std::promise<void> lifted_;
  std::thread thread_;
};

}  // namespace vramwalk
