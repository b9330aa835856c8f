// Usage: close_window.exe JOURNAL COMMAND
// Runs COMMAND, and once a test has finished, does to it what Windows does when its window is closed.
#include <bit>

#include "os/files.h"
#include "os/process.h"
#include "os/windows/api.h"

using namespace vramwalk::os;

int main(int count, char** words) try {
  const std::vector<std::string> arguments = start_program(count, words);
  STARTUPINFOW start{.cb = sizeof start};
  PROCESS_INFORMATION child{};
  require(::CreateProcessW(nullptr, widen(arguments.at(1)).data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start,
                           &child));
  while (read_attribute(arguments.at(0)).value_or("").find("test-finished") == std::string::npos &&
         ::WaitForSingleObject(child.hProcess, 10) == WAIT_TIMEOUT) {
  }
  // That is to start a thread at this function, which lies at the same address in every process.
  const auto routine =
      std::bit_cast<LPTHREAD_START_ROUTINE>(::GetProcAddress(::GetModuleHandleW(L"kernelbase.dll"), "CtrlRoutine"));
  const File thread = file_from(::CreateRemoteThread(child.hProcess, nullptr, 0, routine,
                                                     std::bit_cast<void*>(DWORD_PTR{CTRL_CLOSE_EVENT}), 0, nullptr));
  // The process then lives until its handler returns, or for five seconds.
  if (::WaitForSingleObject(handle_of(thread), 5000) == WAIT_TIMEOUT ||
      ::WaitForSingleObject(child.hProcess, 100) == WAIT_TIMEOUT)
    ::TerminateProcess(child.hProcess, STATUS_CONTROL_C_EXIT);
  DWORD status = 0;
  ::GetExitCodeProcess(child.hProcess, &status);
  return static_cast<int>(status);
} catch (const std::exception&) {
  return 99;
}
