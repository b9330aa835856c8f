#include "cli/common.h"

#include <system_error>

#include "base/input_error.h"
#include "base/text.h"
#include "base/text_decoder.h"
#include "base/units.h"
#include "os/files.h"

namespace vramwalk {

std::string read_text_file(const std::string& name, u64 limit) {
  return std::string(TextDecoder().decode(os::read_all(os::open_to_read(name), limit)));
}

SuiteSource find_suite(const std::string& name) {
  std::vector<std::string> names;
  for (const SuiteSource& suite : built_in_suites()) {
    if (suite.origin == name) return suite;
    names.push_back(suite.origin);
  }
  if (!os::exists(name) && name.find_first_of("./\\") == std::string::npos)
    throw InputError(fmt::format("unknown suite '{}'; {}", name, suggestion(name, names)));
  try {
    return {name, read_text_file(name, kMaxSuiteBytes)};
  } catch (const std::system_error& error) {
    const bool too_large = error.code() == std::errc::file_too_large;
    throw InputError(
        fmt::format("cannot read the suite file '{}': {}", name,
                    too_large ? "it is above the limit of " + format_bytes(kMaxSuiteBytes) : error.code().message()));
  }
}

bool is_capable_terminal(os::Stream stream) { return os::is_terminal(stream) && os::environment("TERM") != "dumb"; }

Palette output_palette(os::Stream stream) {
  if (!is_capable_terminal(stream)) return Palette(false);
  return Palette(os::environment("NO_COLOR").value_or("").empty(), os::terminal_size(stream).columns);
}

void show(const std::string& text) {
  if (!os::print(os::Stream::output, text)) complain("cannot write to standard output");
}

bool write_output_file(const std::string& name, const std::string& text) try {
  if (os::is_standard_output(name)) {
    show(text);
    return !os::has_lost_output();
  }
  // A link stays, and its target is written, even one that does not exist yet.
  constexpr int kMostLinks = 40;
  os::Path file = name;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(file); ++links) {
    // Such a link is a stream that is open already, as /dev/stderr is.
    if (std::filesystem::canonical(std::filesystem::absolute(file).parent_path()).string().starts_with("/proc/")) {
      os::open_to_append(file).write(text);
      return true;
    }
    file = file.parent_path() / std::filesystem::read_symlink(file);
  }
  // The new file would take the place of a device such as /dev/null.
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) {
    complain(fmt::format("--output: '{}' is not a regular file", name));
    return false;
  }
  os::write_whole(file, text);
  return true;
} catch (const std::system_error& error) {
  complain(fmt::format("--output: cannot write '{}': {}", name, error.code().message()));
  return false;
}

void complain(const std::string& message) { os::print(os::Stream::errors, "vramwalk: " + printable(message) + "\n"); }

}  // namespace vramwalk
