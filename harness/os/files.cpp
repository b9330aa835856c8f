#include "os/files.h"

#include <random>
#include <system_error>

#include "base/text.h"

namespace vramwalk::os {

std::string read_all(const File& file, u64 limit) {
  std::string bytes;
  while (const auto more = file.read_some()) {
    bytes += *more;
    if (bytes.size() > limit) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  }
  return bytes;
}

void write_whole(const Path& path, std::string_view bytes) {
  // Two writers must not share a draft, nor may one that was killed block the next.
  const Path draft = fmt::format("{}.{:08x}.part", path.string(), std::random_device()());
  try {
    {
      const File file = create_new(draft);
      copy_mode_and_owner(path, file);
      file.write(bytes);
      file.flush_to_disk();
    }
    std::filesystem::rename(draft, path);
  } catch (const std::system_error&) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

bool exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    entries.emplace_back(at->path());
  std::ranges::sort(entries);
  return entries;
}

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
