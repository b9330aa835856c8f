#include "device/crew.h"

#include <system_error>

namespace vramwalk {

Crew::Crew(u32 size) : meeting_(size) {
  const auto help = [this](u32 member) {
    for (meeting_.arrive_and_wait(); task_ != nullptr; meeting_.arrive_and_wait()) {
      (*task_)(member);
      meeting_.arrive_and_wait();
    }
  };
  for (u32 wanted = 1; wanted < size; ++wanted) {
    try {
      helpers_.emplace_back(help, this->size());
    } catch (const std::system_error&) {
      meeting_.arrive_and_drop();  // a limit on threads makes the crew smaller
    }
  }
}

Crew::~Crew() {
  task_ = nullptr;
  meeting_.arrive_and_wait();
}

void Crew::run(const std::function<void(u32)>& task) {
  task_ = &task;
  meeting_.arrive_and_wait();
  task(0);
  meeting_.arrive_and_wait();
}

}  // namespace vramwalk
