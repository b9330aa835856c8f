// Between a File and the descriptor that POSIX calls take.
#pragma once

#include "os/file.h"

namespace vramwalk::os {

// Throws std::system_error for errno where a system call's result is negative.
int checked(int result);

inline File file_from(int descriptor) { return File(Handle{descriptor}); }
inline int descriptor_of(const File& file) { return static_cast<int>(file.handle()); }

}  // namespace vramwalk::os
