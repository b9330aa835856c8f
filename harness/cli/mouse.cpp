// For someone who has downloaded the program and has no command line.
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "os/desktop.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

constexpr const char* kSuite = "standard";

// Where ransomware protection closes the desktop, the usual place will do.
os::Path folder_for_report() {
  std::error_code error;
  const auto desktop = os::desktop_folder();
  const os::Path folder = desktop ? new_run_folder(*desktop / "vramwalk reports") : os::Path();
  return desktop && std::filesystem::create_directories(folder, error) ? folder : new_run_folder(runs_folder());
}

int test_and_show() {
  if (const int status = list_command(false); status != 0) return status;
  const os::Path folder = folder_for_report();
  show(fmt::format(
      "\nvramwalk will now run its `{}` test on every card. That takes about {}.\n"
      "Close games and other programs that use a GPU. Ctrl-C or closing this window stops the test.\n"
      "The report will be in {}\n\n",
      kSuite, format_seconds(parse_suite(find_suite(kSuite)).duration.value_or(0)), printable(folder.string())));
  RunArguments arguments;
  arguments.suite = kSuite;
  arguments.out = folder.string();
  const int status = run_command(arguments, false);
  const os::Path report = report_file_in(folder);
  if (!os::is_window_closing() && !os::open_document(report))
    show(fmt::format("\nOpen {} in a browser to see the report.\n", printable(report.string())));
  return status;
}

}  // namespace

// Explorer gives the full names of dropped files, and no command looks like one.
bool is_started_by_mouse(const std::vector<std::string>& arguments) {
  return os::has_own_window() &&
         std::ranges::all_of(arguments, [](const std::string& name) { return os::Path(name).has_root_directory(); });
}

int mouse_command(const std::vector<std::string>& logs) {
  if (logs.empty()) return test_and_show();
  for (const std::string& log : logs) {
    show(printable(log) + "\n\n");
    explain_command(log, false);
    show("\n");
  }
  return 0;
}

}  // namespace vramwalk
