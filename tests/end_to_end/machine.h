// A machine with simulated cards, on which the real program is run.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/types.h>
#include <nlohmann/json.hpp>

#include <functional>
#include <map>
#include <string>

#include "base/range.h"
#include "support/report_text.h"
#include "support/scratch.h"

namespace vramwalk::test {

using Json = nlohmann::json;

struct Finished {
  int exit_code = -1;  // or the signal that killed it, negated
  std::string output;
  std::string errors;
  Json json;  // where --json was given; it has been held against its schema

  [[nodiscard]] const Json& device(size_t index = 0) const { return json.at("devices").at(index); }
  [[nodiscard]] const Json& findings() const { return device().at("findings"); }
  [[nodiscard]] std::string problems() const { return device().at("problems").dump(); }
};

Range range_of(const Json& finding);
std::vector<std::string> kinds_in(const Json& device);

class Machine {
 public:
  Machine();

  // `library` is cuda, hip5, hip6, vulkan, or lavapipe for the real software driver.
  // None of the cards has a display, unless its description says so.
  void install(const std::string& library, const std::string& cards);
  void set(const std::string& variable, const std::string& value) { environment_[variable] = value; }
  void unset(const std::string& variable) { environment_.erase(variable); }
  // As shell text.
  void set_program(const std::string& program) { program_ = program; }
  // From now on, the program's standard output is a full pipe that nothing reads.
  void stall_output();
  Scratch& files() { return files_; }

  // Replaces a file in sysfs of the first AMD card, at one stroke.
  void put_amd_attribute(const std::string& name, const std::string& text);

  // Shows the slot of the NVIDIA card on this bus. Without it, nothing says how many lanes the slot has.
  void put_in_wide_slot(int bus);
  // Appends a line to the kernel's log, as if it was written so long ago.
  void log_to_kernel(const std::string& line, double seconds_ago = 0);

  // `arguments` is shell text. The working directory is files().
  Finished vramwalk(const std::string& arguments);
  Finished shell(const std::string& command);

  pid_t start(const std::string& arguments);
  Finished finish(pid_t process);

  // Waits until the journal in the folder "run" holds `text`.
  void await_journal(const std::string& text);

  // Runs `vramwalk run`, and makes the change once its first test has finished.
  Finished run_while(const std::function<void()>& change, const std::string& arguments = "--duration 3s");

  // Those that were started on this machine and still live.
  [[nodiscard]] std::vector<pid_t> workers() const;

 private:
  void describe_to_kernel(std::string_view card, int bus);
  pid_t spawn(const std::string& command);

  Scratch files_;
  std::map<std::string, std::string> environment_;
  std::string program_;
  std::string hip_library_ = "hip5";
  u64 logged_lines_ = 0;
};

class OnMachine : public ::testing::Test {
 protected:
  Machine machine;
};

// For logic that is the same on every back end.
class OnOneBackend : public OnMachine {
 protected:
  Finished run(const std::string& cards, const std::string& arguments = "") {
    machine.install(backend, cards);
    return machine.vramwalk("run --json --seed 1 " + arguments);
  }

  std::string backend = "cuda";
};

// For what depends on the driver's calls, errors or clock. Runs once on each stand-in.
class OnEachBackend : public OnOneBackend, public ::testing::WithParamInterface<const char*> {
 protected:
  OnEachBackend() { backend = GetParam(); }
};

#define ON_EACH_BACKEND(suite)                                                \
  INSTANTIATE_TEST_SUITE_P(StandIn, suite, ::testing::Values("cuda", "hip6"), \
                           [](const auto& backend) { return std::string(backend.param); })

// Empty where `document` is valid. `schema` names a file in results/.
std::string schema_violations(const Json& document, const std::string& schema);

}  // namespace vramwalk::test
