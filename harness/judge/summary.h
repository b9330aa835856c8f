#pragma once

#include <set>

#include "model/result.h"

namespace vramwalk {

// For each card, the first of its trials with the worst verdict.
std::vector<const TrialResult*> worst_trials(const Result& result);

// These only say "returned wrong data", which a finding with a place says too.
inline bool is_vague(FindingKind kind) {
  return kind == FindingKind::counter_corruption || kind == FindingKind::unlocated_corruption;
}

// The multiprocessors that these findings blame.
std::set<u32> units_in(const std::vector<Finding>& findings);

// "multiprocessors 2, 5". Nothing where they are too many to name.
std::optional<std::string> name_units(const std::set<u32>& units);

// One for each kind of finding that has this verdict, unless an earlier one says the same and more.
std::vector<std::string> phrases_of(const std::vector<Finding>& findings, Verdict verdict);

// "found 7 of 8 expected GPUs". Empty where none is missing.
std::string describe_missing_gpus(const Result& result);

// Its PCI address, or else its id. A device's number changes with the cards that a program sees.
std::string address_of(const TrialResult& trial);

// A sentence, where another version of vramwalk gave the verdict.
std::optional<std::string> describe_other_judge(const Result& result);

// The verdict as one plain sentence.
std::string summarize(const Result& result);

// What one trial came to, as a clause that starts with the device's name.
std::string summarize(const TrialResult& device);

// The same without the name: "returned wrong data in 2 ranges".
std::string describe_outcome(const TrialResult& device);

// " with A=1", to follow the name of a device that did not pass. Empty where it passed, or no variable was set.
std::string describe_failing_environment(const TrialResult& trial);

// Whether a card has passed though the kernel's log could not be read.
bool lacks_kernel_log(const Result& result);

// The share of a card that was tested, if it is so low that the first line must give it.
std::optional<double> low_share_of(const TrialResult& trial);

// Empty for a finding that is about the whole card.
std::string describe_place(const Finding& finding);

// "3794 MiB of 4096 MiB (92.6%)".
std::string describe_coverage(const TrialResult& device);

// With its share of the peak, where that is known.
std::string describe_rate(double gbps, const DeviceInfo& device);

}  // namespace vramwalk
