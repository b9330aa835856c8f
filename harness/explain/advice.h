// Words the next step for the reader of this log.
#pragma once

#include "explain/rule_match.h"

namespace vramwalk {

// Whether the log is of a game or a desktop, whose user cannot change the program.
bool is_of_game(const Facts& facts);

// `rule` is the cause's strongest. `platform` is the log's.
std::string next_step_for(Cause cause, const Rule& rule, const Facts& facts, Platform platform);

}  // namespace vramwalk
