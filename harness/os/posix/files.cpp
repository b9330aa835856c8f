#include "os/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "base/text.h"
#include "os/posix/descriptor.h"

namespace vramwalk::os {

File open_to_read(const Path& path) { return file_from(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC))); }

File open_to_follow(const Path& path) {
  return file_from(checked(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
}

File standard_input() { return file_from(checked(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))); }

File create_new(const Path& path) {
  constexpr mode_t kReadWrite = 0666;
  File file = file_from(checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadWrite)));
  // Without this the file's name may be lost in a power cut. Not every file system can do it.
  const File folder = file_from(::open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) ::fsync(descriptor_of(folder));
  return file;
}

std::string read_all(const File& file, u64 limit) {
  std::string bytes;
  while (const auto more = file.read_some()) {
    bytes += *more;
    if (bytes.size() > limit) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  }
  return bytes;
}

void write_whole(const Path& path, std::string_view bytes) {
  const Path draft = path.string() + ".part";
  try {
    const File file = create_new(draft);
    file.write(bytes);
    file.flush_to_disk();
    checked(::rename(draft.c_str(), path.c_str()));
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets variables
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

bool exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool can_read_and_write(const Path& path) { return ::access(path.c_str(), R_OK | W_OK) == 0; }

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    entries.push_back(at->path());
  std::ranges::sort(entries);
  return entries;
}

Path system_path(std::string_view absolute) { return environment("VRAMWALK_SYSROOT").value_or("").append(absolute); }

std::optional<std::string> read_attribute(const Path& path) {
  try {
    return std::string(trimmed(read_all(open_to_read(path), kMiB)));
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

std::optional<u64> read_number(const Path& path) { return whole_number(read_attribute(path).value_or("")); }

std::string_view text_after(std::string_view lines, std::string_view key) {
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with(key) && line.substr(key.size()).starts_with(':')) return trimmed(line.substr(key.size() + 1));
  }
  return {};
}

std::optional<u64> number_after(std::string_view lines, std::string_view key) {
  for (const std::string_view line : split(lines, '\n')) {
    const size_t blank = line.find(' ');
    if (blank != std::string_view::npos && line.substr(0, blank) == key)
      return whole_number(split(trimmed(line.substr(blank)), ' ').front());
  }
  return std::nullopt;
}

}  // namespace vramwalk::os
