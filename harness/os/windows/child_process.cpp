// A child, and its side of the link.
#include <array>
#include <map>
#include <thread>

#include "base/text.h"
#include "os/files.h"
#include "os/process.h"
#include "os/windows/api.h"

namespace vramwalk::os {
namespace {

// The child's handles, as numbers: for messages, for acknowledgements, and the event that asks it to stop.
constexpr const char* kLinkVariable = "VRAMWALK_PARENT_LINK";
enum LinkHandle : std::uint8_t { kMessages, kAcknowledgements, kStopEvent };
enum SystemObject : std::uint8_t { kJob, kStop, kProcess };

// MinGW's headers lack it.
constexpr DWORD_PTR kJobListAttribute = 0x2000d;
// How abort() ends a process under a driver's own copy of the older C runtime. A worker never exits with it.
constexpr DWORD kOldAbortStatus = 3;

struct Pipe {
  File reader;
  File writer;
};

// Large, so that a child does not wait for the next time that its parent looks.
Pipe open_pipe() {
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  require(::CreatePipe(&reader, &writer, nullptr, kMiB));
  return {file_from(reader), file_from(writer)};
}

File without_blocking(File pipe) {
  DWORD mode = PIPE_NOWAIT;
  require(::SetNamedPipeHandleState(handle_of(pipe), &mode, nullptr, nullptr));
  return pipe;
}

// When its last handle closes, as it does however the parent ends, the processes in it are ended.
File new_job() {
  File job = file_from(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{
      .BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE}};
  require(::SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits, sizeof limits));
  return job;
}

// Windows wants the names sorted, and takes no notice of their case. Of two that are alike, the later wins.
std::wstring environment_block(const Environment& environment) {
  std::map<std::string, Variable> by_name;
  for (const Variable& variable : environment) by_name[upper_case(variable.name)] = variable;
  std::wstring block;
  for (const auto& [key, variable] : by_name) {
    if (variable.value) block += widen(variable.name + "=" + *variable.value) + L'\0';
  }
  return block;
}

// The child is in `job` from its first instruction, and inherits only `handles`, of which the first two become its
// input and its output. It has no console, so only its parent hears of Ctrl-C or a closing window.
File start_in_job(const char* argument, std::wstring environment, HANDLE job, std::vector<HANDLE> handles) {
  for (HANDLE handle : handles) require(::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
  SIZE_T bytes = 0;
  ::InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
  std::vector<std::byte> storage(bytes);
  auto* const attributes = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  require(::InitializeProcThreadAttributeList(attributes, 2, 0, &bytes));
  const std::shared_ptr<void> owner(attributes, ::DeleteProcThreadAttributeList);
  require(::UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      static_cast<void*>(handles.data()), handles.size() * sizeof(HANDLE), nullptr,
                                      nullptr));
  require(::UpdateProcThreadAttribute(attributes, 0, kJobListAttribute, static_cast<void*>(&job), sizeof job, nullptr,
                                      nullptr));

  STARTUPINFOEXW start{{.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = handles[0],
                        .hStdOutput = handles[1],
                        .hStdError = handles[1]},
                       attributes};
  std::wstring command = L"vramwalk " + widen(argument);
  PROCESS_INFORMATION started{};
  require(::CreateProcessW(path_of_module(nullptr).c_str(), command.data(), nullptr, nullptr, TRUE,
                           DETACHED_PROCESS | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                           environment.data(), nullptr, &start.StartupInfo, &started));
  ::CloseHandle(started.hThread);
  return file_from(started.hProcess);
}

// Windows has no signals: a crash is an exit code with the highest bit set.
ExitStatus exit_status_of(DWORD status) {
  if (status == kAbortedStatus || status == kOldAbortStatus)
    return {true, true, false, "was ended by a call of abort()"};
  if (status <= MAXLONG) return {.description = fmt::format("exited with status {}", status)};
  struct Known {
    DWORD status;
    const char* meaning;
    bool is_crash;
  };
  constexpr auto kKnown =
      std::to_array<Known>({{0xC0000005, "access violation", true},
                            {0xC0000006, "a page could not be read from the disk", true},
                            {0xC0000017, "out of memory", false},
                            {0xC000001D, "illegal instruction", true},
                            {0xC0000094, "division by zero", true},
                            {0xC00000FD, "stack overflow", true},
                            {0xC000012D, "the commit limit was reached; enlarge the page file", false},
                            {0xC0000135, "a library is missing", false},
                            {0xC0000139, "a library lacks a function", false},
                            {0xC000013A, "Ctrl-C", false},
                            {0xC0000142, "a library did not start", false},
                            {0xC0000374, "heap corruption", true},
                            {0xC0000409, "a library found its own state broken", true}});
  const auto* const known = std::ranges::find(kKnown, status, &Known::status);
  const Known found = known != kKnown.end() ? *known : Known{status, "an unhandled exception", true};
  return {false, true, found.is_crash, fmt::format("was ended with status 0x{:08X} ({})", status, found.meaning)};
}

Handle inherited(LinkHandle which) {
  const std::string numbers = environment(kLinkVariable).value_or("");
  return static_cast<Handle>(whole_number(split(numbers, ',').at(which)).value_or(0));
}

}  // namespace

ChildProcess::ChildProcess(const char* argument, std::string_view input, const Environment& environment) {
  Pipe job = open_pipe();
  Pipe output = open_pipe();
  Pipe messages = open_pipe();
  Pipe acknowledgements = open_pipe();
  output_ = without_blocking(std::move(output.reader));
  messages_ = without_blocking(std::move(messages.reader));
  acknowledgements_ = std::move(acknowledgements.writer);
  system_objects_.resize(kProcess + 1);
  system_objects_[kJob] = new_job();
  const File& stop = system_objects_[kStop] = file_from(::CreateEventW(nullptr, TRUE, FALSE, nullptr));

  const auto number = [](const File& file) { return static_cast<std::intptr_t>(file.handle()); };
  const Variable link{kLinkVariable,
                      fmt::format("{},{},{}", number(messages.writer), number(acknowledgements.reader), number(stop))};
  system_objects_[kProcess] =
      start_in_job(argument, environment_block(overlaid(environment, {link})), handle_of(system_objects_[kJob]),
                   {handle_of(job.reader), handle_of(output.writer), handle_of(messages.writer),
                    handle_of(acknowledgements.reader), handle_of(stop)});
  id_ = system_objects_[kProcess].handle();
  // With our own copy closed, the write fails where the child has died, and does not wait for ever.
  job.reader = File();
  try {
    job.writer.write(input);
  } catch (const std::system_error&) {
    return;  // its exit status says why
  }
}

void ChildProcess::acknowledge() const {
  DWORD count = 0;
  ::WriteFile(handle_of(acknowledgements_), "\n", 1, &count, nullptr);
}

std::optional<ExitStatus> ChildProcess::exit_status() {
  DWORD status = 0;
  if (!status_ && ::WaitForSingleObject(handle_of(id_), 0) == WAIT_OBJECT_0 &&
      ::GetExitCodeProcess(handle_of(id_), &status) != FALSE)
    status_ = exit_status_of(status);
  return status_;
}

void ChildProcess::ask_to_stop() const { ::SetEvent(handle_of(system_objects_[kStop])); }

void ChildProcess::kill() { ::TerminateJobObject(handle_of(system_objects_[kJob]), STATUS_CONTROL_C_EXIT); }

// One cannot wait for data in a pipe of this kind. A child seldom waits for its parent, so looking often will do.
void ChildProcess::wait_for_any(const std::vector<const ChildProcess*>& /*children*/, double seconds) {
  constexpr double kPollSeconds = 0.01;
  ::Sleep(static_cast<DWORD>(std::min(seconds, kPollSeconds) * 1000));
}

ParentLink link_to_parent() {
  // A program that a driver starts must not keep them open.
  for (const LinkHandle which : {kMessages, kAcknowledgements, kStopEvent})
    require(::SetHandleInformation(handle_of(inherited(which)), HANDLE_FLAG_INHERIT, 0));
  return {standard_input(), File(inherited(kMessages)), File(inherited(kAcknowledgements))};
}

void on_stop_request(std::function<void()> last_work) {
  std::thread([work = std::move(last_work), stop = handle_of(inherited(kStopEvent))] {
    ::WaitForSingleObject(stop, INFINITE);
    work();
    exit_at_once(static_cast<int>(STATUS_CONTROL_C_EXIT));
  }).detach();
}

}  // namespace vramwalk::os
