#pragma once

#include "model/result.h"

namespace vramwalk {

// Takes host names, serials, UUIDs and home folders out of every text of a result. The verdicts are not touched.
Result redacted(Result result);

}  // namespace vramwalk
