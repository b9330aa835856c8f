#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.h"
#include "model/coverage.h"
#include "model/suite.h"

namespace vramwalk {

class ProbeContext;
class MemoryContext;

// A probe's code. Only code that takes a MemoryContext can reach the arena, and only it has the arena taken.
struct ProbeBody {
  template <class Run>
    requires(!std::same_as<Run, ProbeBody>)
  ProbeBody(Run run) {
    if constexpr (std::invocable<Run, ProbeContext&>) {
      on_device = std::move(run);
    } else {
      on_memory = std::move(run);
    }
  }

  std::function<void(ProbeContext&)> on_device;
  std::function<void(MemoryContext&)> on_memory;
};

// A test, configured and ready to run.
struct Probe {
  double traffic = 0;  // in multiples of the tested range; for the progress bar
  ProbeBody run;
  double idle_seconds = 0;            // that its waits or its load last, however fast the card is
  std::vector<std::string> checks{};  // what it can find, beside stuck bits
};

// What a probe needs beside its context. Where a device cannot give it, the test is skipped with the reason.
struct Needs {
  const char* kernels = nullptr;     // a family beside the memory's
  bool can_do_without = false;       // those kernels, so it is not skipped
  bool peers = false;                // a second card; it runs once for each pair
  bool reallocates = false;          // it frees the arena, which is checked before and taken again after
  bool samples_host_memory = false;  // of the host's RAM, a few GiB will do
};

// The keys of one [[test]]. Errors name the file, the line and the key.
class Settings {
 public:
  Settings(std::string_view origin, const TestSpec& spec) : origin_(origin), spec_(spec) {}

  [[nodiscard]] bool has(const std::string& key) const { return spec_.settings.contains(key); }

  template <class Parse>
  auto get(const std::string& key, std::string_view fallback, Parse parse) const {
    try {
      return parse(has(key) ? spec_.settings.at(key).value : fallback);
    } catch (const InputError& error) {
      refuse(key, error.what());
    }
  }

  // The first choice is the default.
  [[nodiscard]] std::string choice(const std::string& key, const std::vector<std::string>& choices) const;
  [[nodiscard]] u64 number(const std::string& key, u64 fallback, u64 least, u64 most) const;
  void require(bool condition, const std::string& key, std::string_view otherwise) const;

 private:
  [[noreturn]] void refuse(const std::string& key, std::string_view why) const;

  std::string_view origin_;
  const TestSpec& spec_;
};

}  // namespace vramwalk
