// What a terminal shows while the cards are tested.
#pragma once

#include "report/live/card_status.h"
#include "report/live/screen.h"

namespace vramwalk {

// For `run`: a bar for each card, and in a long run its figures.
std::vector<Line> progress_bars(const std::vector<CardStatus>& cards, os::TerminalSize room);

// "45%  2 min 3 s left  march up(r0,w1)".
std::string describe_progress(const CardStatus& card);

// For `watch`: each card's latest rows, as many as fit. Its height does not change.
std::vector<Line> watch_table(const std::vector<CardStatus>& cards, os::TerminalSize room);

}  // namespace vramwalk
