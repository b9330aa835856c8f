// Which of this user's runs is the latest, wherever its folder is.
#pragma once

#include "os/files.h"

namespace vramwalk {

// Called as the run starts, so that it is found after a freeze. It never throws: a run needs no home folder.
void mark_as_latest(const os::Path& folder);

// Throws InputError where there is none. An earlier run never stands in for one that is gone, since its verdict could
// be taken for the latest.
os::Path latest_run();

}  // namespace vramwalk
