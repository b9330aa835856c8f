#include "base/thread_pool.h"

#include <system_error>

namespace vramwalk {

ThreadPool::ThreadPool(u32 size) : barrier_(size) {
  const auto help = [this](u32 thread) {
    for (barrier_.arrive_and_wait(); task_ != nullptr; barrier_.arrive_and_wait()) {
      (*task_)(thread);
      barrier_.arrive_and_wait();
    }
  };
  for (u32 wanted = 1; wanted < size; ++wanted) {
    try {
      helpers_.emplace_back(help, this->size());
    } catch (const std::system_error&) {
      barrier_.drop_one();  // a limit on threads makes the pool smaller
    }
  }
}

ThreadPool::~ThreadPool() {
  task_ = nullptr;
  barrier_.arrive_and_wait();
}

void ThreadPool::run(const std::function<void(u32)>& task) {
  task_ = &task;
  barrier_.arrive_and_wait();
  task(0);
  barrier_.arrive_and_wait();
}

}  // namespace vramwalk
