#include "cli/hard_limit.h"

#include <algorithm>
#include <chrono>

#include "os/process.h"

namespace vramwalk {

HardLimit::HardLimit(double seconds, std::function<void()> last_words, std::function<int()> exit_code)
    : thread_([seconds, speak = std::move(last_words), code = std::move(exit_code), lifted = lifted_.get_future()] {
        using Seconds = std::chrono::duration<double>;
        const double margin = std::min(0.2, seconds / 10);
        if (lifted.wait_for(Seconds(seconds - margin)) == std::future_status::ready) return;
        const std::future<void> spoken = std::async(std::launch::async, speak);
        spoken.wait_for(Seconds(std::max(margin / 2, 0.05)));
        os::exit_at_once(code());
      }) {}

HardLimit::~HardLimit() {
  lifted_.set_value();
  thread_.join();
}

}  // namespace vramwalk
