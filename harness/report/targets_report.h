#pragma once

#include "model/framework.h"
#include "report/palette.h"

namespace vramwalk {

// `problems` say why no card could be asked about.
std::string targets_text(const Framework& framework, const std::vector<CardSupport>& cards,
                         const std::vector<std::string>& problems, const Palette& palette);

}  // namespace vramwalk
