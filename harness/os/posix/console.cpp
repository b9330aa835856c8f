#include "os/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "os/files.h"

namespace vramwalk::os {
namespace {

std::FILE* file_of(Stream stream) { return stream == Stream::output ? stdout : stderr; }

}  // namespace

bool print(Stream stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file_of(stream)) == text.size() && std::fflush(file_of(stream)) == 0;
}

bool has_lost_output() { return std::ferror(stdout) != 0; }

bool is_terminal(Stream stream) { return ::isatty(::fileno(file_of(stream))) == 1; }

unsigned terminal_columns(Stream stream) {
  winsize size{};
  return ::ioctl(::fileno(file_of(stream)), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualColumns;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  // Slurm's name for a node is the one that its operator knows.
  return environment("SLURMD_NODENAME").value_or(name.data());
}

}  // namespace vramwalk::os
