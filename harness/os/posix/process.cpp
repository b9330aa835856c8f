#include "os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/text.h"
#include "os/files.h"
#include "os/posix/descriptor.h"

namespace vramwalk::os {
namespace {

constexpr int kMessageDescriptor = 3;
constexpr int kCannotExecute = 127;

volatile std::sig_atomic_t stop_signal = 0;

extern "C" void note_stop_signal(int number) { stop_signal = number; }

// Above the numbers that the child is given, so that one dup2 cannot undo another.
File moved_up(const File& descriptor) {
  return file_from(checked(::fcntl(descriptor_of(descriptor), F_DUPFD_CLOEXEC, kMessageDescriptor + 1)));
}

// Sets `reader`, which does not block, and returns the child's end. The channel works both ways.
File open_pipe(File& reader) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  reader = file_from(ends[0]);
  const File writer = file_from(ends[1]);
  checked(::fcntl(descriptor_of(reader), F_SETFL, O_NONBLOCK));
  return moved_up(writer);
}

File memory_file(std::string_view contents) {
  const File file = file_from(checked(::memfd_create("job", MFD_CLOEXEC)));
  file.write(contents);
  ::lseek(descriptor_of(file), 0, SEEK_SET);
  return moved_up(file);
}

ExitStatus exit_status_of(int status) {
  if (!WIFSIGNALED(status)) return {.description = fmt::format("exited with status {}", WEXITSTATUS(status))};
  const int signal = WTERMSIG(status);
  const char* const meaning = ::strsignal(signal);  // NOLINT(concurrency-mt-unsafe): no other thread calls it
  const bool crashed = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
  return {signal == SIGABRT, true, crashed, fmt::format("was ended by signal {} ({})", signal, meaning),
          signal == SIGBUS};
}

pid_t pid_of(Handle process) { return static_cast<pid_t>(process); }

sigset_t only_sigterm() {
  sigset_t signals{};
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

std::vector<std::string> start_program(int count, char** arguments) {
  // A closed standard stream would lend its number to the next file that is opened, and that file would get its text.
  // Each open takes the lowest free number, and writing to such a stream then fails as it should.
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
  return {arguments + std::min(count, 1), arguments + count};
}

Environment own_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      variables.push_back({std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))});
  }
  return variables;
}

ChildProcess::ChildProcess(const char* argument, std::string_view input, const Environment& environment) {
  std::vector<std::string> assignments;
  for (const Variable& variable : environment) {
    if (variable.value) assignments.push_back(variable.name + "=" + *variable.value);
  }
  std::vector<char*> entries(assignments.size() + 1);
  for (size_t i = 0; i < assignments.size(); ++i) entries[i] = assignments[i].data();

  const File job = memory_file(input);
  const File message_writer = open_pipe(messages_);
  acknowledgements_ = moved_up(messages_);
  const File output_writer = open_pipe(output_);
  // An inherited SIG_IGN would make the kernel discard the exit status.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  const pid_t parent = ::getpid();
  id_ = Handle{checked(::fork())};
  if (pid_of(id_) > 0) return;

  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() == parent && ::dup2(descriptor_of(job), STDIN_FILENO) >= 0 &&
      ::dup2(descriptor_of(output_writer), STDOUT_FILENO) >= 0 &&
      ::dup2(descriptor_of(output_writer), STDERR_FILENO) >= 0 &&
      ::dup2(descriptor_of(message_writer), kMessageDescriptor) >= 0) {
    ::execle("/proc/self/exe", "vramwalk", argument, nullptr, entries.data());
  }
  exit_at_once(kCannotExecute);
}

void ChildProcess::acknowledge() const { ::send(descriptor_of(acknowledgements_), "\n", 1, MSG_NOSIGNAL); }

std::optional<ExitStatus> ChildProcess::exit_status() {
  int status = 0;
  while (!status_ && ::waitpid(pid_of(id_), &status, WNOHANG | WUNTRACED | WCONTINUED) == pid_of(id_)) {
    suspended_ = WIFSTOPPED(status);
    if (WIFEXITED(status) || WIFSIGNALED(status)) status_ = exit_status_of(status);
  }
  return status_;
}

void ChildProcess::ask_to_stop() const {
  if (!status_) ::kill(pid_of(id_), SIGTERM);
}

void ChildProcess::kill() {
  if (status_) return;
  ::kill(-pid_of(id_), SIGKILL);
  ::kill(pid_of(id_), SIGKILL);
}

void ChildProcess::wait_for_any(const std::vector<const ChildProcess*>& children, double seconds) {
  std::vector<pollfd> pipes;
  for (const ChildProcess* child : children) {
    // Its pipes close a moment before its status is there to collect.
    if (!child->messages_.is_open()) seconds = std::min(seconds, 0.002);
    pipes.push_back({descriptor_of(child->messages_), POLLIN, 0});
    pipes.push_back({descriptor_of(child->output_), POLLIN, 0});
  }
  ::poll(pipes.data(), pipes.size(), static_cast<int>(seconds * 1000));
}

ParentLink link_to_parent() {
  ::prctl(PR_SET_NAME, "vramwalk");
  const sigset_t held = only_sigterm();
  ::pthread_sigmask(SIG_BLOCK, &held, nullptr);
  const rlimit none{0, 0};
  ::setrlimit(RLIMIT_CORE, &none);
  const File score = file_from(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  constexpr std::string_view kFirstToGo = "1000";
  [[maybe_unused]] const ssize_t optional = ::write(descriptor_of(score), kFirstToGo.data(), kFirstToGo.size());
  checked(::fcntl(kMessageDescriptor, F_SETFD, FD_CLOEXEC));
  File messages = file_from(kMessageDescriptor);
  File acknowledgements = moved_up(messages);
  return {standard_input(), std::move(messages), std::move(acknowledgements)};
}

void on_stop_request(std::function<void()> last_work) {
  std::thread([work = std::move(last_work)] {
    const sigset_t held = only_sigterm();
    int number = 0;
    ::sigwait(&held, &number);
    work();
    static_cast<void>(std::signal(SIGTERM, SIG_DFL));
    ::pthread_sigmask(SIG_UNBLOCK, &held, nullptr);
    static_cast<void>(std::raise(SIGTERM));
  }).detach();
}

void limit_memory(u64 bytes) {
  const std::string status = read_attribute("/proc/self/status").value_or("");
  const u64 taken = whole_number(split(text_after(status, "VmData"), ' ').front()).value_or(0) * kKiB;
  rlimit limit{};
  ::getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<u64>(limit.rlim_cur, taken + bytes);
  ::setrlimit(RLIMIT_DATA, &limit);
}

void exit_at_once(int status) { ::_exit(status); }

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup ignores SIGHUP on purpose.
    if (std::signal(number, note_stop_signal) == SIG_IGN && number == SIGHUP)
      static_cast<void>(std::signal(number, SIG_IGN));
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
}

void release_signals() {
  for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, SIG_DFL));
}

std::optional<std::string> stop_request() {
  switch (stop_signal) {
    case 0: return std::nullopt;
    case SIGINT: return "Ctrl-C";
    case SIGHUP: return "SIGHUP";
    default: return "SIGTERM";
  }
}

}  // namespace vramwalk::os
