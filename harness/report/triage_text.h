#pragma once

#include "core/explanation.h"
#include "report/palette.h"

namespace vramwalk {

// `source` is what the user called the log.
std::string explanation_text(const Explanation& explanation, const std::string& source, const Palette& palette);

// One sentence on the likeliest cause.
std::string describe_likeliest(const Explanation& explanation);

// "REPRODUCED: ...".
std::string describe(const Conclusion& conclusion);
std::string conclusion_text(const Conclusion& conclusion, const Palette& palette);

}  // namespace vramwalk
