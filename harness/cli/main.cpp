// The program's start, and the way from there to a command.
#include "base/input_error.h"
#include "cli/common.h"
#include "cli/options.h"
#include "os/desktop.h"
#include "os/process.h"
#include "report/formats.h"
#include "worker/worker_main.h"

namespace vramwalk {
namespace {

int dispatch(const std::vector<std::string>& words, ErrorStyle& style) {
  const auto given = parse_command_line(words, style);
  if (!given) return 0;
  const std::string& command = given->command;
  const std::string& format = given->format;
  const bool json = style.json;
  if (command == "list") return list_command(json);
  if (command == "run") return run_command(given->run, json);
  if (command == "watch") return watch_command(given->run, json);
  if (command == "check")
    return check_command(given->check, given->run, format_named(format == "text" ? "line" : format));
  if (command == "repro") return repro_command(given->log, given->targets.paths, given->run, json);
  if (command == "targets") return targets_command(given->targets, json);
  limit_reader_memory(style);
  if (command == "explain") return explain_command(given->log, json);
  if (command == "fleet") return fleet_command(given->fleet, format_named(format));
  if (command == "compare") return compare_command(given->compare, format_named(format));
  if (command == "history") return history_command(given->history, format_named(format));
  if (command == "suites") return suites_command(given->suite, json);
  return report_command(given->report, format_named(format));
}

int run_and_report_errors(const std::vector<std::string>& words, bool by_mouse) {
  ErrorStyle style = error_style_of(words);
  const int if_incomplete = exit_code_of(Verdict::incomplete, style.codes);
  try {
    const int status = by_mouse ? mouse_command(words) : dispatch(words, style);
    return status == 0 && os::has_lost_output() ? if_incomplete : status;
  } catch (const InputError& error) {
    return refuse(error.what(), style, exit_code_of_bad_input(style.codes));
  } catch (const std::exception& error) {
    return refuse(fmt::format("internal error: {}", error.what()), style, if_incomplete);
  }
}

int run_program(const std::vector<std::string>& words) {
  if (words.size() == 1 && words.front() == kWorkerArgument) worker_main();
  const bool by_mouse = is_started_by_mouse(words);
  const int status = run_and_report_errors(words, by_mouse);
  if (by_mouse) {
    show("\nPress a key to close this window.\n");
    os::await_key();
  }
  return status;
}

}  // namespace
}  // namespace vramwalk

// NOLINTNEXTLINE(bugprone-exception-escape): only a worker without a supervisor can throw
int main(int count, char** arguments) { return vramwalk::run_program(vramwalk::os::start_program(count, arguments)); }
