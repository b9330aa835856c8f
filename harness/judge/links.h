// Links that carry the right data, but not as they should.
#pragma once

#include "model/result.h"

namespace vramwalk {

// The most lanes that the card's PCIe link was seen to have.
std::optional<u64> lanes_of(const TrialResult& trial);
// Whether that link was seen at its full speed. One that saves power drops its speed along with its lanes.
bool is_link_awake(const TrialResult& trial);

// Where the link to the host was tested: its width and its generation, against what card and slot can do.
void judge_host_link(TrialResult& result);

// For a health check, which does not test the link: its width as the card reports it.
void judge_link_width(TrialResult& result);

// Adds a finding to each card for each of its links that is far slower than others like it.
void compare_links(std::vector<TrialResult>& trials);
// Whether it has given such a finding to the link of this pair.
bool seems_slow(const TrialPlanned& pair, const Result& result);

// Some cards for desktops advertise 16 lanes and have 8, and so do the ports of laptops.
bool may_be_wired_narrower(const TrialResult& trial, u64 lanes);

}  // namespace vramwalk
