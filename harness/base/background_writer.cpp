#include "base/background_writer.h"

#include <condition_variable>
#include <mutex>
#include <string>
#include <utility>

namespace vramwalk {

struct BackgroundWriter::Shared {
  void work(const std::function<bool(std::string_view)>& write) {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [&] { return is_closed || !waiting.empty(); });
      if (is_closed) return;
      const std::string text = std::exchange(waiting, {});
      lock.unlock();
      const bool written = write(text);
      lock.lock();
      has_failed = has_failed || !written;
      is_busy = !waiting.empty();
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::string waiting;
  bool is_busy = false;
  bool has_failed = false;
  bool is_closed = false;
};

BackgroundWriter::BackgroundWriter(std::function<bool(std::string_view)> write)
    : shared_(std::make_shared<Shared>()),
      thread_([shared = shared_, write = std::move(write)] { shared->work(write); }) {}

BackgroundWriter::~BackgroundWriter() {
  std::unique_lock lock(shared_->mutex);
  shared_->is_closed = true;
  shared_->changed.notify_all();
  const bool is_busy = shared_->is_busy;
  lock.unlock();
  // An idle thread ends at once.
  constexpr double kPatienceSeconds = 10;
  thread_.await(is_busy ? 0 : kPatienceSeconds);
}

bool BackgroundWriter::add(std::string_view text) {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->waiting.size() + text.size() > kMostWaitingBytes) return false;
  shared_->waiting += text;
  shared_->is_busy = shared_->is_busy || !text.empty();
  shared_->changed.notify_all();
  return true;
}

bool BackgroundWriter::is_busy() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->is_busy;
}

bool BackgroundWriter::has_failed() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->has_failed;
}

void BackgroundWriter::drain(double seconds) const {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !shared_->is_busy; });
}

}  // namespace vramwalk
