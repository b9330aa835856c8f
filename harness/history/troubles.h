// The error counters, the link and the findings of one card's records, which are in order of time.
#pragma once

#include "history/history.h"

namespace vramwalk {

// Adds each counter that rose to the card's figures and changes.
void judge_counters(const std::vector<CardRecord>& records, CardHistory& card);

// Says where the link to the host is not what it first was. Each run judges its own link, so this fails no card.
void note_link_change(const std::vector<CardRecord>& records, CardHistory& card);

// Adds each kind and place of finding to the card's changes.
void judge_findings(const std::vector<CardRecord>& records, CardHistory& card);

}  // namespace vramwalk
