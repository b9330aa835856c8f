// A trial's findings as blocks. Each command and each piece of advice is given once.
#pragma once

#include "model/trial_result.h"
#include "report/document.h"

namespace vramwalk {

// The findings, divided by whether a reader needs them.
struct FindingsReport {
  Blocks leading;  // the worst, with only the first of those that blame one core or one link
  Blocks rerun;    // the command for the first of those
  Blocks others;   // the rest, and the samples and the other commands of all
};

// `told_advice` is what the report has said already, and gains what these blocks say.
FindingsReport report_on_findings(const TrialResult& trial, size_t most_leading, std::vector<std::string>& told_advice);

}  // namespace vramwalk
