// result.json. results/ has its schema.
#pragma once

#include "base/input_error.h"
#include "model/result.h"

namespace vramwalk {

std::string result_json(const Result& result);

// Rounded as in its file, and without what the file lacks. A new run is reported from this, as a stored one will be.
Result as_stored(const Result& result);

// Valid JSON that is about something else.
class NotAResult : public InputError {
 public:
  using InputError::InputError;
};

// Gives the result that a run's journal leads to, if it has one that can be read.
using JournalJudge = std::function<std::optional<Result>()>;

// Reads what any release of `result_json` wrote. An old result takes what it lacks from the journal. Throws InputError.
Result parse_result(std::string_view text, const JournalJudge& judge_journal = {});
// The same, or what vramwalk-bench wrote, as a run with one trial.
Result parse_result_or_benchmarks(std::string_view text);

// The node that a result names, at a small part of the cost of parsing it. Nothing where its start does not tell.
std::optional<std::string> host_of_result(std::string_view text);

}  // namespace vramwalk
