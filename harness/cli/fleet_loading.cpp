#include "cli/fleet_loading.h"

#include <cmath>

#include "base/input_error.h"
#include "base/text.h"

#include "compare/comparison.h"

#include "store/result_json.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

std::optional<Result> load_condensed(FoundRun& found) {
  std::optional<Result> result = load_found(found, false);
  if (result) std::ranges::for_each(result->trials, condense);
  return result;
}

// The same in every copy of a result: a redacted one, and one that was rounded for a file.
std::string fingerprint_of(const Result& result) {
  std::string text = fmt::format("{} {} {}", result.run.time, std::round(result.seconds * 1e6), result.run.seed);
  for (const TrialResult& trial : result.trials)
    text += fmt::format(" {} {} {}", name_of(trial.verdict), trial.moved_bytes,
                        std::round(trial.memory.typical_gbps.value_or(0) * 100));
  return text;
}

std::optional<std::string> host_in_file(const FoundRun& found) try {
  return host_of_result(
      read_json_file(found.kind == FoundRun::Kind::folder ? result_file_in(found.path).string() : found.path));
} catch (const std::exception&) {
  return std::nullopt;  // loading the run says what is wrong
}

}  // namespace

std::vector<Hosts> in_batches(const Hosts& hosts) {
  constexpr size_t kHostsAtOnce = 32;
  std::vector<Hosts> batches(1);
  for (const std::string& host : hosts) {
    if (batches.back().size() == kHostsAtOnce) batches.emplace_back();
    if (!host.empty()) batches.back().insert(host);
  }
  batches.push_back({""});
  return batches;
}

StoredFleet::StoredFleet(const std::vector<std::string>& names)
    : name_(names.front()), found_(find_runs(names)), hosts_(found_.size()) {
  std::ranges::stable_partition(found_, [](const FoundRun& run) { return run.kind == FoundRun::Kind::folder; });
  in_parallel(found_.size(), [&](size_t index) {
    const auto host = found_[index].damage.empty() ? host_in_file(found_[index]) : "";
    hosts_[index] = host ? *host : load_condensed(found_[index]).value_or(Result{}).run.host;
  });
}

std::vector<Result> StoredFleet::load(const Hosts& hosts) {
  std::vector<FoundRun*> wanted;
  for (size_t index = 0; index < found_.size(); ++index) {
    if (hosts.contains(hosts_[index])) wanted.push_back(&found_[index]);
  }
  std::vector<std::optional<Result>> loaded(wanted.size());
  in_parallel(wanted.size(), [&](size_t index) { loaded[index] = load_condensed(*wanted[index]); });
  // What `run --json` or `report --json` printed is a copy of the result in the run's folder. A redacted one has no
  // host, and is a copy of any with its fingerprint.
  std::vector<Result> runs;
  for (size_t index = 0; index < wanted.size(); ++index) {
    std::optional<Result>& run = loaded[index];
    if (!run) continue;
    Hosts& seen = loaded_[fingerprint_of(*run)];
    const bool is_copy = !seen.insert(run->run.host).second || (run->run.host.empty() && seen.size() > 1);
    if (!is_copy || wanted[index]->kind == FoundRun::Kind::folder) runs.push_back(std::move(*run));
  }
  return runs;
}

std::vector<DamagedRun> StoredFleet::damaged() const {
  std::vector<DamagedRun> runs;
  for (const FoundRun& run : found_) {
    if (!run.damage.empty()) runs.push_back({run.path, run.damage});
  }
  if (loaded_.empty() && runs.empty())
    throw InputError("there is no run in " + name_ + "; name a run's folder, or a folder of runs");
  if (loaded_.empty() && runs.size() == 1) throw InputError(runs.front().folder + ": " + runs.front().reason);
  return runs;
}

}  // namespace vramwalk
