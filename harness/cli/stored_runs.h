#pragma once

#include "judge/run_history.h"

namespace vramwalk {

inline Result in_folder(Result result, const std::string& folder) {
  result.folder = folder;
  return result;
}

// What result.json is to hold.
Result finished_result(const RunHistory& history);

// These throw InputError. That of the first two does not name the file.
std::string read_input_file(const std::string& name, u64 limit);

// A result or a benchmark file, whole.
std::string read_json_file(const std::string& name);

// From its result. Only where that is missing or damaged is the journal judged. With `wants_every_fact`, an old result
// also takes from the journal what a report shows and it lacks.
Result load_run(const std::string& name, bool wants_every_fact = false);

// A folder or a file that may hold a run, before it is read.
struct FoundRun {
  enum class Kind : std::uint8_t { folder, named_file, found_file };

  Kind kind = Kind::folder;
  std::string path;
  std::string damage{};  // why it could not be searched or read, if so
};

// Every run's folder and every JSON file at or beneath these names. Each counts once, however it is named.
std::vector<FoundRun> find_runs(const std::vector<std::string>& names);

// Nothing for a file that was only found and is about something else, and for a damaged run, which `found` then says.
std::optional<Result> load_found(FoundRun& found, bool takes_benchmarks);

// For reading many files, of which parsing is nearly all of the time. `task` must not throw.
void in_parallel(size_t count, const std::function<void(size_t)>& task);

}  // namespace vramwalk
