// Wrong words as one text. A card may keep 100,000, and as JSON objects a node's would pass the limits on a result.
#pragma once

#include "model/bad_range.h"

namespace vramwalk {

// "offset,expected,read,reread,unit;" for each, in hexadecimal. The last two may be empty.
std::string encode_samples(const std::vector<Sample>& samples);
// Throws std::out_of_range for any other text.
std::vector<Sample> decode_samples(std::string_view text);

}  // namespace vramwalk
