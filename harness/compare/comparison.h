#pragma once

#include <memory>

#include "compare/repair.h"
#include "judge/diagnosis.h"
#include "model/result.h"

namespace vramwalk {

// What the change in a rate amounts to. Only a loss is a regression.
VRAMWALK_ENUM(Judgement, same, gain, within_noise, noise_unknown, timed_by_host, unlike_sizes, loss)

// One rate in both runs. A fleet has hundreds of thousands, so it keeps only what a report shows.
struct RateChange {
  std::string title;
  std::string unit;
  size_t name_size = 0;     // of the title, without its labels
  bool is_to_card = false;  // it is that of a link to another card
  double before = 0;
  double after = 0;
  double change = 0;            // as a share of the rate before
  std::optional<double> noise;  // of that change
  Judgement judgement = Judgement::same;
};

// A difference between the conditions of two runs, such as the driver's version.
struct SetUpChange {
  std::string what;
  std::string before;
  std::string after;
};

// A device that has not passed the new run, with its trials in both.
struct BadDevice {
  TrialResult before;
  TrialResult after;
  Diagnosis diagnosis;  // of the new one
};

// What changed on one device between two runs.
struct TrialComparison {
  std::string id;
  std::string name;
  std::vector<SetUpChange> set_up{};
  std::vector<Finding> new_findings{};
  std::vector<Finding> vanished_findings{};
  std::vector<RateChange> rates{};
  std::vector<std::string> grown_findings{};
  std::vector<std::string> lost_rates{};      // that the base could have been judged by
  bool is_unproved = false;                   // a finding vanished, but the new run did too little to have met it
  std::optional<Repair> repair{};             // where it failed in the base
  std::string host{};                         // only in a comparison of fleets
  std::vector<std::string> detoured_peers{};  // that it reached directly, and now reaches through the host
  std::shared_ptr<const BadDevice> bad{};     // only where it now fails or is degraded
  // Before and after, where both have curves.
  std::shared_ptr<const std::pair<MemoryResult, MemoryResult>> curves{};

  [[nodiscard]] std::string title() const { return host.empty() ? id : host + " " + id; }
  [[nodiscard]] bool has_regressed() const;
};

// One node's runs of one suite, in a comparison of fleets.
struct NodeComparison {
  std::string host;
  std::string suite;
  Verdict verdict = Verdict::pass;
  std::string summary{};
};
VRAMWALK_FIELDS(NodeComparison, host, suite, verdict, summary)

// What the user has asked of `compare`.
struct CompareOptions {
  double threshold = 0.05;
  bool force = false;
  bool regressions_only = false;  // so a card that failed in both runs passes
};

// The result of `compare`.
struct Comparison {
  std::string base;
  std::string next;
  double threshold = 0;
  Verdict verdict = Verdict::pass;
  std::string summary{};
  std::vector<TrialComparison> trials{};
  std::vector<std::string> notes{};
  std::vector<NodeComparison> nodes{};  // worst first; none unless it is of fleets
  bool only_still_fails = false;        // nothing became worse, but the new run fails as the base did
};

// Replaces a trial's maps and timeline, which are most of its size, with the typical rates that are compared.
void condense(TrialResult& trial);

// Throws InputError for unlike cards or suites, unless forced.
Comparison compare_runs(const Result& base, const Result& next, const CompareOptions& options);

}  // namespace vramwalk
