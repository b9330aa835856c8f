// What the lists of the fields of result.json share.
#pragma once

#include "store/json_fields.h"

namespace vramwalk::result_fields {

// The rules of result.json for JsonFields.
struct Format {
  static constexpr bool kRequiresFields = true;
};
using Fields = JsonFields<Format>;

// The format of every JSON document but a run's result.
inline constexpr int kDocumentFormat = 1;

// Numbers are rounded to these.
inline constexpr double kRateSteps = 100;
inline constexpr double kMilliseconds = 1e3;
inline constexpr double kMicroseconds = 1e6;
inline constexpr double kShareSteps = 1e5;

}  // namespace vramwalk::result_fields
