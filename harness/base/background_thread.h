#pragma once

#include <boost/core/noncopyable.hpp>
#include <functional>
#include <future>
#include <thread>

namespace vramwalk {

// A thread for work that may block for ever, and is then left behind.
class BackgroundThread : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  explicit BackgroundThread(std::function<void()> work) {
    std::packaged_task<void()> task(std::move(work));
    done_ = task.get_future();
    thread_ = std::thread(std::move(task));
  }
  ~BackgroundThread() {
    if (thread_.joinable()) thread_.detach();
  }

  // Says whether the work has ended within this time. Its thread is then joined, so that its end does not race with
  // that of the process.
  bool await(double seconds) {
    if (done_.wait_for(std::chrono::duration<double>(seconds)) != std::future_status::ready) return false;
    thread_.join();
    return true;
  }

  // Throws what the work has thrown, once it has ended.
  void rethrow() { done_.get(); }

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace vramwalk
