// Whether the cards of a run are the one that a log is about.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Whether a card's name here and one in a log are the same model.
bool is_same_model(std::string_view here, std::string_view in_log);

// The card that failed first, as far as the log tells.
Origin failed_card(const Explanation& log);
// Whether two names are known to be of different machines.
bool is_other_host(std::string_view in_log, std::string_view here);

// Between this machine and the log's. Sets `is_logs_card` if any card of the run may be it.
std::vector<std::string> differences_of(const Explanation& log, const Result& result, bool& is_logs_card);

}  // namespace vramwalk
