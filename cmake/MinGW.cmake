# Cross-builds for Windows with Debian's MinGW-w64. scripts/package --windows installs it.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(VRAMWALK_PORTABLE TRUE)

# GCC takes the stack to be aligned for AVX, which on Windows it is not (its bug 54412).
set(CMAKE_CXX_FLAGS_INIT "-D_WIN32_WINNT=0x0A00 -Wa,-muse-unaligned-vector-move,-mbig-obj")
# No library comes beside the program. Its stack is as large as on Linux, for which the limits on nesting are set.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,--stack,8388608")
set(CMAKE_MODULE_LINKER_FLAGS_INIT -static)
