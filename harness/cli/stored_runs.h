#pragma once

#include "analysis/fleet.h"

namespace vramwalk {

inline Result in_folder(Result result, const std::string& folder) {
  result.folder = folder;
  return result;
}

// These throw InputError.
Result result_from_journal(const std::string& folder);

// The error does not name the file.
std::string read_input_file(const std::string& name, u64 limit);

// A result or a benchmark file, whole.
std::string read_json_file(const std::string& name);

// From its result, or from its journal where the result is missing or damaged.
Result load_run(const std::string& name);

struct FoundRun {
  enum class Kind : std::uint8_t { folder, named_file, found_file };

  Kind kind = Kind::folder;
  std::string path;
  std::string damage{};  // why it could not be searched or read, if so
};

// Every run's folder and every JSON file at or beneath these names. Each counts once, however it is named.
std::vector<FoundRun> find_runs(const std::vector<std::string>& names);

// Those runs, condensed. Throws InputError where there is none.
FleetRuns load_fleet(const std::vector<std::string>& names);

}  // namespace vramwalk
