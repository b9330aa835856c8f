// Many runs, merged into a short list.
#pragma once

#include <array>

#include "core/stored_run.h"

namespace vramwalk {

struct FleetCard {
  std::string host;
  std::string folder;
  StoredTrial trial;                    // its worst
  std::vector<std::string> oddities{};  // against the other cards of its model
};

// What to do with the cards of each verdict.
inline constexpr auto kFleetLists = std::to_array<std::pair<Verdict, const char*>>(
    {{Verdict::fail, "Pull"}, {Verdict::incomplete, "Test again"}, {Verdict::degraded, "Watch"}});

struct Expectation {
  std::optional<u64> gpus;
  std::optional<u64> nodes;
  std::optional<u64> gpus_per_node;
};

struct Fleet {
  Verdict verdict = Verdict::pass;
  std::string summary;
  u64 nodes = 0;
  std::vector<FleetCard> cards;                              // worst first
  std::vector<std::string> missing;                          // against what was expected
  std::vector<std::pair<std::string, std::string>> damaged;  // a folder, and why
  std::vector<std::string> notes;

  [[nodiscard]] u64 count(Verdict wanted) const;
};

Fleet merge_fleet(const std::vector<StoredRun>& runs, const Expectation& expected);

}  // namespace vramwalk
