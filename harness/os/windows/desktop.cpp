// The console's window, the keys and buttons that stop the program, and the desktop around it.
#include "os/desktop.h"

#include <array>
#include <atomic>

#include "os/process.h"
#include "os/windows/api.h"
// These need <windows.h> first.
#include <shellapi.h>
#include <shlobj.h>

namespace vramwalk::os {
namespace {

constexpr DWORD kNoEvent = MAXDWORD;
std::atomic<DWORD> console_event = kNoEvent;

// Windows calls this on a thread of its own. After a close it ends the process as soon as this returns, and in any case
// after five seconds, which is enough to stop the workers and write the report.
BOOL WINAPI note_console_event(DWORD event) {
  console_event = event;
  if (is_window_closing()) ::Sleep(INFINITE);
  return TRUE;
}

std::optional<DWORD> input_mode() {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(STD_INPUT_HANDLE), &mode) != FALSE ? std::optional(mode) : std::nullopt;
}

}  // namespace

void catch_signals() { ::SetConsoleCtrlHandler(note_console_event, TRUE); }

void release_signals() { ::SetConsoleCtrlHandler(note_console_event, FALSE); }

std::optional<std::string> stop_request() {
  switch (console_event) {
    case kNoEvent: return std::nullopt;
    case CTRL_C_EVENT: return "Ctrl-C";
    case CTRL_BREAK_EVENT: return "Ctrl-Break";
    default: return "the closing of its window";
  }
}

bool is_window_closing() { return console_event != kNoEvent && console_event >= CTRL_CLOSE_EVENT; }

// A shell would be attached to the console too.
bool has_own_window() {
  std::array<DWORD, 2> processes{};
  return input_mode() && ::GetConsoleProcessList(processes.data(), processes.size()) == 1;
}

std::optional<Path> desktop_folder() {
  wchar_t* name = nullptr;
  const HRESULT result = ::SHGetKnownFolderPath(FOLDERID_Desktop, 0, nullptr, &name);
  const std::unique_ptr<wchar_t, decltype(&::CoTaskMemFree)> owner(name, ::CoTaskMemFree);
  return result == S_OK ? std::optional<Path>(narrow(name)) : std::nullopt;
}

bool open_document(const Path& file) {
  // The shell's extensions need COM. Without NOASYNC, nothing may open once this process has ended.
  ::CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
  SHELLEXECUTEINFOW request{.cbSize = sizeof request,
                            .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                            .lpFile = file.c_str(),
                            .nShow = SW_SHOWNORMAL};
  return ::ShellExecuteExW(&request) != FALSE;
}

void await_key() {
  HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  // Keys that were pressed during the run do not count, and from now on Ctrl-C and a close end the program at once.
  ::FlushConsoleInputBuffer(input);
  ::SetConsoleCtrlHandler(note_console_event, FALSE);
  INPUT_RECORD record{};
  DWORD count = 0;
  while (!is_window_closing() && ::ReadConsoleInputW(input, &record, 1, &count) != FALSE) {
    // Alt and Ctrl give no character, so one can still switch windows and copy the text.
    const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
    if (record.EventType == KEY_EVENT && key.bKeyDown != FALSE && key.uChar.UnicodeChar != 0) return;
  }
}

std::shared_ptr<void> keep_running() {
  // On many laptops, standby begins when the screen goes off.
  ::SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED | ES_DISPLAY_REQUIRED);
  // In quick-edit mode a click starts a selection, and every write to the console waits until that ends.
  HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  const std::optional<DWORD> mode = input_mode();
  if (mode) ::SetConsoleMode(input, (*mode | ENABLE_EXTENDED_FLAGS) & ~DWORD{ENABLE_QUICK_EDIT_MODE});
  return {nullptr, [input, mode](void* /*nothing*/) {
            if (mode) ::SetConsoleMode(input, *mode | ENABLE_EXTENDED_FLAGS);
            ::SetThreadExecutionState(ES_CONTINUOUS);
          }};
}

}  // namespace vramwalk::os
