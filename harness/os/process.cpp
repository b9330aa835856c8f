#include "os/process.h"

#include <new>

namespace vramwalk::os {

ChildProcess::~ChildProcess() { kill(); }

std::string ChildProcess::drain(File& pipe) {
  // More than a pipe holds, yet bounded, so that a chatty child cannot starve the others.
  constexpr size_t kEnough = size_t{1} << 20U;
  std::string bytes;
  while (pipe.is_open() && bytes.size() < kEnough) {
    const auto more = pipe.read_some();
    if (!more) pipe = File();
    if (!more || more->empty()) break;
    bytes += *more;
  }
  return bytes;
}

void on_exhausted_memory(std::function<void()> last_work) {
  // An exception will not do: destructors allocate too.
  static std::function<void()> handler;
  handler = std::move(last_work);
  std::set_new_handler([] { handler(); });
}

}  // namespace vramwalk::os
