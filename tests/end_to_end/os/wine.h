// A machine that runs vramwalk.exe under Wine. tests/wine/with-wine sets the stage.
#pragma once

#include <fmt/core.h>

#include <thread>

#include "base/stopwatch.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {

// It leaves 28 MiB to test: the budget, less 4 MiB of the driver's and the 256 MiB that stay free.
inline constexpr std::string_view kManagedCard = "memory=512MiB,budget=288MiB,";

class Wine : public OnOneBackend {
 protected:
  Wine() {
    for (const char* name : {"WINEPREFIX", "WINEDEBUG", "DISPLAY", "XAUTHORITY", "LC_ALL"})
      machine.set(name, os::environment(name).value_or(""));
    load_drivers("");
    machine.set_program(under_wine("vramwalk.exe"));
  }

  static std::string built(const std::string& file) {
    return os::environment("VRAMWALK_WINDOWS_BUILD").value_or("") + "/" + file;
  }
  static std::string under_wine(const std::string& file) { return "wine '" + built(file) + "'"; }

  // Every stand-in but that for Vulkan, and those that `changes` switch off.
  void load_drivers(const std::string& changes) {
    machine.set("WINEDLLOVERRIDES", "nvcuda,nvml,amdhip64,amdhip64_6,amdhip64_7,wevtapi=n;vulkan-1=b;" + changes);
  }

  Finished run_managed(const std::string& keys, const std::string& arguments = "") {
    return run(std::string(kManagedCard) + keys, "--min-coverage 1% " + arguments);
  }

  // Ending a process takes a moment.
  bool workers_end() {
    for (const Stopwatch watch; !machine.workers().empty();
         std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
      if (watch.seconds() > 20) return false;
    }
    return true;
  }

  // With a console of its own, as from Explorer. `typist` is shell text, whose output is typed there.
  Finished in_own_window(const std::string& arguments, const std::string& typist) {
    return machine.shell(fmt::format(
        R"(seen() {{ until grep -aqs "$1" "${{2:-screen}}" || [ -e over ]; do sleep 0.1; done; }}; ({}) | )"
        R"({{ script -qfec "stty cols 200 rows 50; exec {} {}" screen >/dev/null; s=$?; touch over; cat screen; exit $s; }})",
        typist, under_wine("vramwalk.exe"), arguments));
  }
};

}  // namespace vramwalk::test
