// A terminal outlives its programs, and a machine's owner sets when it sleeps.
#include "os/desktop.h"

namespace vramwalk::os {

bool has_own_window() { return false; }
std::optional<Path> desktop_folder() { return std::nullopt; }
bool open_document(const Path& /*file*/) { return false; }
void await_key() {}
bool is_window_closing() { return false; }
std::shared_ptr<void> keep_running() { return nullptr; }

}  // namespace vramwalk::os
