#include <cmath>
#include <set>

#include "base/input_error.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "cli/stored_runs.h"
#include "compare/comparison.h"
#include "os/host_memory.h"
#include "store/result_json.h"

namespace vramwalk {
namespace {

// Nothing for a file that was only come across and is about something else, or for one that gains a `damage`.
std::optional<Result> load(FoundRun& found) {
  if (!found.damage.empty()) return std::nullopt;
  try {
    Result result = found.kind == FoundRun::Kind::folder
                        ? load_run(found.path)
                        : in_folder(parse_result(read_json_file(found.path)), found.path);
    for (TrialResult& trial : result.trials) condense(trial);
    return result;
  } catch (const NotAResult& error) {
    if (found.kind != FoundRun::Kind::found_file) found.damage = error.what();
  } catch (const std::exception& error) {
    found.damage = error.what();
  }
  return std::nullopt;
}

// The same in every copy of a result: a redacted one, and one that was rounded for a file.
std::string fingerprint_of(const Result& result) {
  std::string text = fmt::format("{} {} {}", result.run.time, std::round(result.seconds * 1e6), result.run.seed);
  for (const TrialResult& trial : result.trials)
    text += fmt::format(" {} {} {}", name_of(trial.verdict), trial.moved_bytes,
                        std::round(trial.memory.typical_gbps.value_or(0) * 100));
  return text;
}

// Parsing is nearly all of a merge's time, so it is shared out.
std::vector<Result> load_runs(std::vector<FoundRun>& found) {
  constexpr u32 kMostThreads = 4;
  std::ranges::stable_partition(found, [](const FoundRun& run) { return run.kind == FoundRun::Kind::folder; });
  std::vector<std::optional<Result>> loaded(found.size());
  ThreadPool pool(std::min(kMostThreads, os::usable_processors()));
  pool.run([&](u32 thread) {
    for (size_t index = thread; index < found.size(); index += pool.size()) loaded[index] = load(found[index]);
  });

  // What `run --json` or `report --json` printed is a copy of the result in the run's folder. A redacted one has no
  // host.
  std::set<std::string> with_host;
  for (const std::optional<Result>& run : loaded) {
    if (run && !run->run.host.empty()) with_host.insert(fingerprint_of(*run));
  }
  std::vector<Result> runs;
  std::set<std::pair<std::string, std::string>> seen;
  for (size_t index = 0; index < found.size(); ++index) {
    std::optional<Result>& run = loaded[index];
    if (!run) continue;
    const bool is_copy = !seen.emplace(fingerprint_of(*run), run->run.host).second ||
                         (run->run.host.empty() && with_host.contains(fingerprint_of(*run)));
    if (!is_copy || found[index].kind == FoundRun::Kind::folder) runs.push_back(std::move(*run));
  }
  return runs;
}

}  // namespace

FleetRuns load_fleet(const std::vector<std::string>& names) {
  std::vector<FoundRun> found = find_runs(names);
  FleetRuns fleet{joined(names), load_runs(found), {}};
  for (const FoundRun& run : found) {
    if (!run.damage.empty()) fleet.damaged.push_back({run.path, run.damage});
  }
  if (fleet.runs.empty() && fleet.damaged.empty())
    throw InputError("there is no run in " + names.front() + "; name a run's folder, or a folder of runs");
  if (fleet.runs.empty() && fleet.damaged.size() == 1)
    throw InputError(fleet.damaged.front().folder + ": " + fleet.damaged.front().reason);
  return fleet;
}

}  // namespace vramwalk
