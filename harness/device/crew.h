#pragma once

#include <barrier>
#include <functional>
#include <thread>
#include <vector>

#include "core/range.h"

namespace vramwalk {

// Threads that do one task at a time, all together. The caller is member 0.
class Crew {
 public:
  explicit Crew(u32 size);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  Crew(Crew&&) = delete;
  Crew& operator=(Crew&&) = delete;
  ~Crew();

  [[nodiscard]] u32 size() const { return static_cast<u32>(helpers_.size()) + 1; }
  void run(const std::function<void(u32 member)>& task);

 private:
  std::barrier<> meeting_;
  const std::function<void(u32)>* task_ = nullptr;
  std::vector<std::jthread> helpers_;
};

}  // namespace vramwalk
