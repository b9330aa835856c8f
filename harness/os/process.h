#pragma once

#include <boost/core/noncopyable.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.h"
#include "base/range.h"
#include "os/file.h"

namespace vramwalk::os {

// The first call of `main`. Returns the arguments after the program's name, in UTF-8.
std::vector<std::string> start_program(int count, char** arguments);

// How a child process ended.
struct ExitStatus {
  bool aborted = false;
  bool signalled = false;   // it did not choose its status
  bool crashed = false;     // by an access or an instruction of its own
  std::string description;  // "exited with status 1", "was killed by signal 9 (Killed)"
  bool bus_error = false;
};

// This program again. It dies with its parent, and Ctrl-C does not reach it.
class ChildProcess : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  // `input` becomes its standard input, and `environment` is all that it gets. Throws std::system_error.
  ChildProcess(const char* argument, std::string_view input, const Environment& environment);
  ~ChildProcess();

  // Neither blocks. Messages have a pipe of their own, since drivers print to both standard streams.
  std::string read_messages() { return drain(messages_); }
  std::string read_output() { return drain(output_); }

  // Sends the child one byte.
  void acknowledge() const;

  // Nothing while it runs.
  std::optional<ExitStatus> exit_status();
  [[nodiscard]] bool suspended() const { return suspended_; }

  // Neither waits: a process that is stuck in a driver cannot be killed.
  void ask_to_stop() const;
  void kill();

  // Returns soon after one of them has something to read, and after `seconds` at the latest.
  static void wait_for_any(const std::vector<const ChildProcess*>& children, double seconds);

 private:
  static std::string drain(File& pipe);

  Handle id_ = Handle::none;
  bool suspended_ = false;
  std::optional<ExitStatus> status_;
  File messages_;
  File output_;
  File acknowledgements_;
  std::vector<File> system_objects_;  // whatever else the system needs held while the child lives
};

Environment own_environment();

// The child's side.
struct ParentLink {
  File input;
  File messages;
  File acknowledgements;
};

// Also turns off core dumps, which on ROCm are as large as the card, and offers this process to the OOM killer first.
// It must come before any thread starts, since it holds back requests to stop until `on_stop_request`.
ParentLink link_to_parent();

// When the child is asked to stop, `last_work` runs on a thread of its own, and then the process ends.
void on_stop_request(std::function<void()> last_work);

// From now on the process may take so much more memory.
void limit_memory(u64 bytes);
// `last_work` must not allocate, and must not return.
void on_exhausted_memory(std::function<void()> last_work);

// Runs no destructors, which could block in a failed driver.
[[noreturn]] void exit_at_once(int status);

// From now on Ctrl-C, SIGTERM, SIGHUP and the closing of the window are noted, and a closed pipe or an oversized file
// is an error, not a death.
void catch_signals();
// From now on they end the process again, which may be stuck on a stream that nothing reads.
void release_signals();
std::optional<std::string> stop_request();

}  // namespace vramwalk::os
