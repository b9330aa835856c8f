// What a trial's findings come to, in the words of a card's owner. It needs only what a result stores, so a run of any
// age has one.
#pragma once

#include "model/result.h"

namespace vramwalk {

// The defects that the evidence can single out.
VRAMWALK_ENUM(Defect, other, missing_memory, overclock, heat, cell, data_line, core, link, driver)

// What is wrong with a card, or that nothing is.
struct Diagnosis {
  Defect defect = Defect::other;
  std::string clause;                 // follows the card's name: "has one bad memory cell"
  std::string evidence{};             // a sentence, where no single finding shows it
  std::vector<std::string> advice{};  // each piece once
};

// `opinions` are those of the trial's run, which may clear the card.
Diagnosis diagnose(const TrialResult& trial, const std::vector<SecondOpinion>& opinions = {});

// The advice that follows from the diagnosis of a failure, where it replaces that for each finding's kind.
std::optional<std::string> advice_on_defect(const TrialResult& trial, const std::vector<SecondOpinion>& opinions);

}  // namespace vramwalk
