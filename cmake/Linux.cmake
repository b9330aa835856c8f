# Builds for glibc 2.28 with conda-forge's GCC, which scripts/package puts in build/compilers.
# VRAMWALK_PROCESSOR is x86_64 or aarch64.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES VRAMWALK_PROCESSOR)
cmake_path(SET compilers NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/compilers)
set(triplet ${VRAMWALK_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${compilers}/bin/${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${compilers}/bin/${triplet}-g++)
set(CMAKE_LIBRARY_ARCHITECTURE ${VRAMWALK_PROCESSOR}-linux-gnu)
set(VRAMWALK_PORTABLE TRUE)
set(VRAMWALK_GLIBC 2.28)
set(VRAMWALK_SYSROOT ${compilers}/${triplet}/sysroot)

if(NOT VRAMWALK_PROCESSOR STREQUAL x86_64)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${VRAMWALK_PROCESSOR})
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${VRAMWALK_PROCESSOR} -L ${VRAMWALK_SYSROOT})
endif()

# With conda-forge's own specs, a program would look for its libraries in the compiler's folder.
foreach(kind EXE MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-specs=builtin.specs -static-libstdc++ -static-libgcc")
endforeach()
