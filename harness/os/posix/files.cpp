#include "os/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include <sys/stat.h>
#include "base/input_error.h"
#include "os/posix/descriptor.h"

namespace vramwalk::os {

constexpr mode_t kReadWrite = 0666;

File open_to_read(const Path& path) { return file_from(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC))); }

File open_to_follow(const Path& path) {
  return file_from(checked(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
}

File standard_input() { return file_from(checked(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))); }

File create_new(const Path& path) {
  File file = file_from(checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadWrite)));
  // Without this the file's name may be lost in a power cut. Not every file system can do it.
  const File folder = file_from(::open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.is_open()) ::fsync(descriptor_of(folder));
  return file;
}

File open_to_append(const Path& path) {
  return file_from(checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kReadWrite)));
}

void copy_mode_and_owner(const Path& from, const File& to) {
  struct stat old{};
  if (::stat(from.c_str(), &old) != 0) return;
  // Only root may give a file away, but its owner may still choose the group.
  for (const uid_t owner : {old.st_uid, static_cast<uid_t>(-1)}) {
    if (::fchown(descriptor_of(to), owner, old.st_gid) == 0) break;
  }
  ::fchmod(descriptor_of(to), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
}

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets variables
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

bool can_read_and_write(const Path& path) { return ::access(path.c_str(), R_OK | W_OK) == 0; }

Path system_path(std::string_view absolute) { return environment("VRAMWALK_SYSROOT").value_or("").append(absolute); }

bool is_standard_output(const Path& path) {
  std::error_code ignored;
  return std::filesystem::equivalent(path, "/dev/stdout", ignored);
}

Path state_folder() {
  if (const auto state = environment("XDG_STATE_HOME"); state && state->starts_with('/')) return *state;
  const std::string home = environment("HOME").value_or("");
  if (home.empty()) throw InputError("neither XDG_STATE_HOME nor HOME is set; name the run's folder with --out");
  return Path(home) / ".local/state";
}

}  // namespace vramwalk::os
