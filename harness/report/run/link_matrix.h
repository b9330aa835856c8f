#pragma once

#include "model/result.h"
#include "report/document.h"

namespace vramwalk {

// The rates of all the links of a run. It has no rows where no link was tested.
Table link_matrix(const Result& result);

}  // namespace vramwalk
