// Links that carry the right data, but not as they should.
#pragma once

#include "model/result.h"

namespace vramwalk {

// Where the link to the host was tested: its width and its generation, against what card and slot can do.
void judge_host_link(TrialResult& result);

// For a health check, which does not test the link: its width as the card reports it.
void judge_link_width(TrialResult& result);

// Adds a finding to each card for each of its links that is far slower than others like it.
void compare_links(std::vector<TrialResult>& trials);

}  // namespace vramwalk
