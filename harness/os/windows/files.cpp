#include "os/files.h"

#include <io.h>

#include "base/input_error.h"
#include "os/windows/api.h"

namespace vramwalk::os {
namespace {

// Others may write the file meanwhile: a log is explained, and a journal is reported, while it grows.
File open_shared(const Path& path, DWORD access, DWORD disposition) {
  return file_from(::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                 disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

std::optional<std::tuple<DWORD, DWORD, DWORD>> identity_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION about{};
  if (::GetFileType(file) != FILE_TYPE_DISK || ::GetFileInformationByHandle(file, &about) == FALSE) return std::nullopt;
  return std::tuple(about.dwVolumeSerialNumber, about.nFileIndexHigh, about.nFileIndexLow);
}

}  // namespace

File open_to_read(const Path& path) {
  // Windows would say only that access is denied.
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    throw std::system_error(std::make_error_code(std::errc::is_a_directory));
  return open_shared(path, GENERIC_READ, OPEN_EXISTING);
}

File open_to_follow(const Path& path) { return open_to_read(path); }

File standard_input() {
  HANDLE copy = nullptr;
  require(::DuplicateHandle(::GetCurrentProcess(), ::GetStdHandle(STD_INPUT_HANDLE), ::GetCurrentProcess(), &copy, 0,
                            FALSE, DUPLICATE_SAME_ACCESS));
  return file_from(copy);
}

File create_new(const Path& path) { return open_shared(path, GENERIC_WRITE, CREATE_NEW); }

File open_to_append(const Path& path) { return open_shared(path, FILE_APPEND_DATA, OPEN_ALWAYS); }

// A new file has the rights of its folder, as the old one most likely had.
void copy_mode_and_owner(const Path& /*from*/, const File& /*to*/) {}

Path state_folder() {
  const std::string folder = environment("LOCALAPPDATA").value_or("");
  if (folder.empty()) throw InputError("LOCALAPPDATA is not set; name the run's folder with --out");
  return folder;
}

std::optional<std::string> environment(const char* name) {
  const std::wstring wide_name = widen(name);
  const DWORD size = ::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0);
  if (size == 0) return std::nullopt;
  std::wstring value(size, L'\0');
  value.resize(::GetEnvironmentVariableW(wide_name.c_str(), value.data(), size));
  return narrow(value);
}

bool can_read_and_write(const Path& path) { return ::_waccess(path.c_str(), R_OK | W_OK) == 0; }

bool is_standard_output(const Path& path) try {
  const auto output = identity_of(::GetStdHandle(STD_OUTPUT_HANDLE));
  return output && output == identity_of(handle_of(open_shared(path, 0, OPEN_EXISTING)));
} catch (const std::system_error&) {
  return false;
}

// No file's name can hold this character. Without it the path would lead to a folder on the current drive.
Path system_path(std::string_view absolute) { return std::string("|").append(absolute); }

}  // namespace vramwalk::os
