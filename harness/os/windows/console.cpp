#include "os/console.h"

#include <array>
#include <atomic>

#include "os/windows/api.h"

namespace vramwalk::os {
namespace {

std::atomic<bool> lost_output = false;

HANDLE handle_of_stream(Stream stream) {
  return ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// A console gets UTF-16, which needs no change to its code page. It goes in pieces, and nothing is allocated: the last
// words of a process that is out of memory come through here.
bool write_to_console(HANDLE console, std::string_view text) {
  std::array<wchar_t, 4096> wide{};
  while (!text.empty()) {
    size_t bytes = std::min(text.size(), wide.size());
    while (bytes > 1 && bytes < text.size() && boost::nowide::utf::utf_traits<char>::is_trail(text[bytes])) --bytes;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length follows
    const int count = ::MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(bytes), wide.data(), wide.size());
    if (::WriteConsoleW(console, wide.data(), static_cast<DWORD>(count), nullptr, nullptr) == FALSE) return false;
    text = text.substr(bytes);
  }
  return true;
}

}  // namespace

bool print(Stream stream, std::string_view text) {
  if (text.empty()) return true;
  HANDLE handle = handle_of_stream(stream);
  DWORD mode = 0;
  DWORD count = 0;
  const bool written =
      ::GetConsoleMode(handle, &mode) != FALSE
          ? write_to_console(handle, text)
          : ::WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &count, nullptr) != FALSE &&
                count == text.size();
  if (!written && stream == Stream::output) lost_output = true;
  return written;
}

bool has_lost_output() { return lost_output; }

// A console takes escape codes only when it is told to.
bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of_stream(stream), &mode) != FALSE &&
         ::SetConsoleMode(handle_of_stream(stream),
                          mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

TerminalSize terminal_size(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleScreenBufferInfo(handle_of_stream(stream), &screen) == FALSE) return {};
  return {static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left + 1),
          static_cast<size_t>(screen.srWindow.Bottom - screen.srWindow.Top + 1)};
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD size = name.size();
  ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return narrow(name.data());
}

}  // namespace vramwalk::os
