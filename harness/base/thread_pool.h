#pragma once

#include <boost/core/noncopyable.hpp>
#include <functional>
#include <thread>
#include <vector>

#include "base/barrier.h"

namespace vramwalk {

// Threads that do one task at a time, all together. The caller is thread 0.
class ThreadPool : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  explicit ThreadPool(u32 size);
  ~ThreadPool();

  [[nodiscard]] u32 size() const { return static_cast<u32>(helpers_.size()) + 1; }
  void run(const std::function<void(u32 thread)>& task);

 private:
  Barrier barrier_;
  const std::function<void(u32)>* task_ = nullptr;
  std::vector<std::jthread> helpers_;
};

}  // namespace vramwalk
