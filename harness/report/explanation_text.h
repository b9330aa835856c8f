#pragma once

#include "model/explanation.h"
#include "model/platform.h"
#include "report/palette.h"

namespace vramwalk {

// The likeliest cause, where it came first, and the notes.
std::string explanation_lead(const Explanation& explanation, const Palette& palette);

// `source` is what the user called the log.
std::string explanation_text(const Explanation& explanation, const std::string& source, Platform platform,
                             const Palette& palette);

}  // namespace vramwalk
