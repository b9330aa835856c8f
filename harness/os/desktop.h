// For a program that is started with the mouse, and left to run. Only Windows starts vramwalk that way.
#pragma once

#include <memory>
#include <optional>

#include "os/files.h"

namespace vramwalk::os {

// Whether the window was opened for this program alone, and so closes when it ends.
bool has_own_window();

std::optional<Path> desktop_folder();

// As a double click on it would. Says whether that worked.
bool open_document(const Path& file);

// Returns at once where the window is closing.
void await_key();
bool is_window_closing();

// While the result lives, the machine does not go to sleep, and a click in the window does not pause the program.
[[nodiscard]] std::shared_ptr<void> keep_running();

}  // namespace vramwalk::os
