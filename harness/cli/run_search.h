#pragma once

#include <string>
#include <vector>

namespace vramwalk {

struct FoundRun {
  enum class Kind : std::uint8_t { folder, named_file, found_file };

  Kind kind = Kind::folder;
  std::string path;
  std::string damage{};  // why it could not be searched, if so
};

// Every run's folder and every JSON file at or beneath these names. Each counts once, however it is named.
std::vector<FoundRun> find_runs(const std::vector<std::string>& names);

}  // namespace vramwalk
