#pragma once

#include "history/history.h"
#include "report/document.h"

namespace vramwalk {

Document report_on(const History& history);

}  // namespace vramwalk
