// A row's figures in words, for a pipe and for the line under a bar.
#pragma once

#include "report/live/card_status.h"

namespace vramwalk {

// "1:02:03".
std::string format_elapsed(double seconds);

// A whole number, or "?" for a reading that the card does not give.
std::string format_reading(std::optional<double> reading);

// The memory's offset in MHz, as "+300". Empty where the card tells none.
std::string format_offset(const Sensors& read);

// "3 errors (0 new)  memory 9501 MHz 78°C  core 1900 MHz 65°C  350 W". A card without sensors has only the errors.
std::string describe_figures(const Row& row, bool is_short = false);

// The row's trouble, then why the card is held back, the gravest first: as many as fit in `columns`.
std::string describe_hindrances(const Row& row, size_t columns);

// All of it in one line.
std::string plain_row(const CardStatus& card, const Row& row);

}  // namespace vramwalk
