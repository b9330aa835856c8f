// Unless they say otherwise, these throw std::system_error.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "base/range.h"
#include "os/file.h"

namespace vramwalk::os {

using vramwalk::Path;

File open_to_read(const Path& path);
// Reading it never waits.
File open_to_follow(const Path& path);
File standard_input();

// Makes the file where there is none.
File open_to_append(const Path& path);
// Fails where the file exists.
File create_new(const Path& path);

// Fails with std::errc::file_too_large past `limit` bytes.
std::string read_all(const File& file, u64 limit);

// Readers see the whole new file, or none. It keeps the mode and the owner of the one that it replaces.
void write_whole(const Path& path, std::string_view bytes);
// As far as this user may. It does nothing where `from` does not exist.
void copy_mode_and_owner(const Path& from, const File& to);

// Where programs keep this user's records. Throws InputError where the environment does not say.
Path state_folder();

// The rest never throw.
std::optional<std::string> environment(const char* name);
bool exists(const Path& path);
bool can_read_and_write(const Path& path);
bool is_standard_output(const Path& path);

// Sorted; empty where the folder cannot be read.
std::vector<Path> entries_of(const Path& folder);

// A path under /sys, /proc or /dev. VRAMWALK_SYSROOT moves them, for containers that mount the host's elsewhere.
// On Windows no such path exists.
Path system_path(std::string_view absolute);

// A small kernel file, trimmed; nothing where it cannot be read.
std::optional<std::string> read_attribute(const Path& path);

// The same, for a file that holds one number.
std::optional<u64> read_number(const Path& path);

// The text after "key:" in lines of "key: text"; empty where there is none.
std::string_view text_after(std::string_view lines, std::string_view key);

// The number after `key` in lines of "key number", as in /proc/meminfo.
std::optional<u64> number_after(std::string_view lines, std::string_view key);

}  // namespace vramwalk::os
