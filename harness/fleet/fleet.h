// Many runs, merged into a short list.
#pragma once

#include <deque>
#include <set>

#include "model/result.h"

namespace vramwalk {

// One card of a fleet, with all that its runs found.
struct FleetCard {
  std::string host;
  std::string folder;
  TrialResult trial;                // its worst, with the findings and rates of its other suites
  std::string diagnosis;            // follows its name: "has one bad memory cell"
  Verdict verdict = trial.verdict;  // the worst of all its suites, and of its comparison with the others
  std::string summary = trial.summary;
  std::vector<std::string> outliers{};  // against the other cards of its model

  [[nodiscard]] std::optional<double> typical_gbps() const { return trial.memory.typical_gbps; }
  [[nodiscard]] std::optional<double> peak_celsius() const { return trial.telemetry.peak.celsius(); }
  // For trouble that only the fleet shows. `clause` follows the card's name.
  void give_verdict(Verdict worse, const std::string& clause);
  // For its first finding that is as bad as its verdict, or else for being unlike the others.
  [[nodiscard]] std::string action() const;
};

// A card is large, so their list grows without moving them.
using FleetCards = std::deque<FleetCard>;

// A run that could not be read.
struct DamagedRun {
  std::string folder;
  std::string reason;
};
VRAMWALK_FIELDS(DamagedRun, folder, reason)

// The nodes and GPUs that must have reported, from the --expect options.
struct Expectation {
  std::optional<u64> gpus;
  std::optional<u64> nodes;
  std::optional<u64> gpus_per_node;
  std::vector<std::string> hosts{};
  bool is_strict = false;  // so an outlier is degraded
};

// Trouble that belongs to no card.
struct NodeProblem {
  std::string host;  // empty where it is about the whole fleet
  std::string text;
  std::string folder{};
};

// The result of `fleet`.
struct Fleet {
  Verdict verdict = Verdict::pass;
  std::string summary;
  std::set<std::string> hosts;  // that have a run
  u64 nodes = 0;
  FleetCards cards;                  // worst first
  std::vector<NodeProblem> missing;  // against what was expected
  std::vector<std::string> missing_hosts;
  std::vector<NodeProblem> unfinished;  // runs; `notes` has them too
  std::vector<DamagedRun> damaged;
  std::vector<std::string> notes;

  [[nodiscard]] u64 count(Verdict wanted) const;
};

// A fleet takes its runs one by one, so that they need not all be in memory, and is then judged.
void add_run(Fleet& fleet, const Result& run);
// Throws InputError where the expected number of GPUs could mean two things.
void judge_fleet(Fleet& fleet, const Expectation& expected);

}  // namespace vramwalk
