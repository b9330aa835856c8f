#include "os/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "os/files.h"

namespace vramwalk::os {
namespace {

std::atomic<bool> lost_output = false;

int number_of(Stream stream) { return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO; }

}  // namespace

bool print(Stream stream, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(number_of(stream), text.data(), text.size());
    if (written < 0 && errno != EINTR) break;
    if (written > 0) text.remove_prefix(static_cast<size_t>(written));
  }
  if (!text.empty() && stream == Stream::output) lost_output = true;
  return text.empty();
}

bool has_lost_output() { return lost_output; }

bool is_terminal(Stream stream) { return ::isatty(number_of(stream)) == 1; }

TerminalSize terminal_size(Stream stream) {
  winsize size{};
  const bool is_known = ::ioctl(number_of(stream), TIOCGWINSZ, &size) == 0;
  const TerminalSize usual;
  return {is_known && size.ws_col > 0 ? size.ws_col : usual.columns,
          is_known && size.ws_row > 0 ? size.ws_row : usual.lines};
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  // The scheduler's name for a node is the one that its operator knows. A container has only its own.
  return environment("VRAMWALK_NODE_NAME").value_or(environment("SLURMD_NODENAME").value_or(name.data()));
}

}  // namespace vramwalk::os
