// This process.
#include "os/process.h"

#include <csignal>

#include "os/windows/api.h"
// These need <windows.h> first.
#include <psapi.h>
#include <shellapi.h>

namespace vramwalk::os {

std::vector<std::string> start_program(int /*count*/, char** /*arguments*/) {
  // The program's own folder is often Downloads. This keeps the drivers from loading libraries there too.
  ::SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
  // A dialog about a crash or a broken library would wait for a click.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  ::SetUnhandledExceptionFilter(
      [](EXCEPTION_POINTERS* crash) -> LONG { exit_at_once(static_cast<int>(crash->ExceptionRecord->ExceptionCode)); });
  // abort() would exit with 3, which means `incomplete`.
  static_cast<void>(std::signal(SIGABRT, [](int) { exit_at_once(static_cast<int>(kAbortedStatus)); }));

  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> words(::CommandLineToArgvW(::GetCommandLineW(), &count),
                                                                ::LocalFree);
  std::vector<std::string> arguments;
  for (int index = 1; index < count; ++index) arguments.push_back(narrow(words.get()[index]));
  return arguments;
}

Environment own_environment() {
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> block(::GetEnvironmentStringsW(),
                                                                             ::FreeEnvironmentStringsW);
  Environment variables;
  for (const wchar_t* entry = block.get(); *entry != 0; entry += std::wcslen(entry) + 1) {
    const std::string text = narrow(entry);
    // Some names start with the sign, such as that of a drive's current folder.
    const size_t equals = text.find('=', 1);
    if (equals != std::string::npos) variables.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  return variables;
}

void limit_memory(u64 bytes) {
  PROCESS_MEMORY_COUNTERS taken{};
  ::GetProcessMemoryInfo(::GetCurrentProcess(), &taken, sizeof taken);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{.BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY},
                                              .ProcessMemoryLimit = taken.PagefileUsage + bytes};
  // The job lasts as long as the process is in it.
  const File job = file_from(::CreateJobObjectW(nullptr, nullptr));
  ::SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  ::AssignProcessToJobObject(handle_of(job), ::GetCurrentProcess());
}

// ExitProcess would let each library clean up.
void exit_at_once(int status) {
  ::TerminateProcess(::GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

}  // namespace vramwalk::os
