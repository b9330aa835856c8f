#include <set>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "core/input_error.h"
#include "device/crew.h"
#include "os/host_memory.h"
#include "report/fleet_report.h"
#include "report/html/pages.h"
#include "supervisor/run_folder.h"

namespace vramwalk {
namespace {

// A folder of runs, such as a cluster job's, stands for all of them. Each run counts once, however it is named.
std::vector<std::string> run_folders(const std::vector<std::string>& names) {
  std::vector<std::string> folders;
  std::set<os::Path> seen;
  for (const std::string& name : names) {
    const os::Path folder = folder_of_run(name);
    std::vector<os::Path> inside = holds_run(folder) ? std::vector<os::Path>() : os::entries_of(folder);
    std::error_code ignored;
    std::erase_if(inside, [&](const os::Path& entry) { return !std::filesystem::is_directory(entry, ignored); });
    for (const os::Path& run : std::ranges::any_of(inside, holds_run) ? inside : std::vector{folder}) {
      if (seen.insert(std::filesystem::weakly_canonical(run / ".", ignored)).second) folders.push_back(run.string());
    }
  }
  return folders;
}

// Parsing is nearly all of a merge's time, so it is shared out.
std::vector<StoredRun> load_runs(const std::vector<std::string>& folders) {
  constexpr u32 kMostThreads = 8;
  std::vector<StoredRun> runs(folders.size());
  Crew crew(std::min(kMostThreads, os::usable_processors()));
  crew.run([&](u32 member) {
    for (size_t index = member; index < folders.size(); index += crew.size()) {
      try {
        runs[index] = load_run(folders[index]);
      } catch (const std::exception& error) {
        runs[index] = {folders[index], error.what()};
      }
    }
  });
  return runs;
}

}  // namespace

int fleet_command(const std::vector<std::string>& names, const Expectation& expected, Format format) {
  const std::vector<StoredRun> runs = load_runs(run_folders(names));
  if (runs.size() == 1 && !runs.front().damage.empty()) throw InputError(runs.front().damage);

  const Fleet fleet = merge_fleet(runs, expected);
  if (format == Format::text) show(fleet_text(fleet, output_palette()));
  if (format == Format::json) show(fleet_json(fleet));
  if (format == Format::html) show(fleet_html(fleet));
  return exit_code_of(fleet.verdict);
}

}  // namespace vramwalk
