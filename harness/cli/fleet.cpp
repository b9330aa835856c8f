#include <set>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/run_search.h"
#include "cli/stored_runs.h"
#include "device/crew.h"
#include "os/host_memory.h"
#include "report/fleet_report.h"
#include "report/html/pages.h"
#include "report/stored_result.h"

namespace vramwalk {
namespace {

// Nothing for a file that was only come across, and is about something else.
std::optional<StoredRun> load(const FoundRun& found) {
  if (!found.damage.empty()) return StoredRun{found.path, found.damage};
  try {
    if (found.kind == FoundRun::Kind::folder) return load_run(found.path);
    return parse_result(read_json_file(found.path), found.path);
  } catch (const NotAResult& error) {
    if (found.kind == FoundRun::Kind::found_file) return std::nullopt;
    return StoredRun{found.path, error.what()};
  } catch (const std::exception& error) {
    return StoredRun{found.path, error.what()};
  }
}

// Parsing is nearly all of a merge's time, so it is shared out.
std::vector<StoredRun> load_runs(std::vector<FoundRun> found) {
  constexpr u32 kMostThreads = 4;
  std::ranges::stable_partition(found, [](const FoundRun& run) { return run.kind == FoundRun::Kind::folder; });
  std::vector<std::optional<StoredRun>> loaded(found.size());
  Crew crew(std::min(kMostThreads, os::usable_processors()));
  crew.run([&](u32 member) {
    for (size_t index = member; index < found.size(); index += crew.size()) loaded[index] = load(found[index]);
  });

  // What `run --json` or `report --json` printed is a copy of the result in the run's folder. A redacted one has no
  // host.
  std::set<std::string> with_host;
  for (const std::optional<StoredRun>& run : loaded) {
    if (run && !run->host.empty()) with_host.insert(run->fingerprint);
  }
  std::vector<StoredRun> runs;
  std::set<std::pair<std::string, std::string>> seen;
  for (size_t index = 0; index < found.size(); ++index) {
    std::optional<StoredRun>& run = loaded[index];
    if (!run) continue;
    const bool is_copy = !seen.emplace(run->fingerprint, run->host).second ||
                         (run->host.empty() && with_host.contains(run->fingerprint));
    if (!is_copy || !run->damage.empty() || found[index].kind == FoundRun::Kind::folder)
      runs.push_back(std::move(*run));
  }
  return runs;
}

}  // namespace

int fleet_command(const std::vector<std::string>& names, const Expectation& expected, Format format) {
  const std::vector<StoredRun> runs = load_runs(find_runs(names));
  if (runs.empty())
    throw InputError("there is no run in " + names.front() + "; name a run's folder, or a folder of runs");
  if (runs.size() == 1 && !runs.front().damage.empty())
    throw InputError(runs.front().folder + ": " + runs.front().damage);

  const Fleet fleet = merge_fleet(runs, expected);
  if (format == Format::text) show(fleet_text(fleet, output_palette()));
  if (format == Format::json) show(fleet_json(fleet));
  if (format == Format::html) show(fleet_html(fleet));
  return exit_code_of(fleet.verdict);
}

}  // namespace vramwalk
