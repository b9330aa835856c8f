# Every library is used through its headers or linked statically, so that the program needs only libc at run time.
function(header_library name header package)
  find_path(${name}_INCLUDE_DIR ${header})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} was not found. Install ${package}, or let scripts/run or scripts/test do it.")
  endif()
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

header_library(cli11_headers CLI/CLI.hpp libcli11-dev)
header_library(fmt_headers fmt/format-inl.h libfmt-dev)
header_library(json_headers nlohmann/json.hpp nlohmann-json3-dev)
header_library(toml_headers toml++/toml.h libtomlplusplus-dev)
find_package(Threads REQUIRED)

header_library(re2_library re2/re2.h libre2-dev)
find_library(re2_ARCHIVE libre2.a REQUIRED)
target_link_libraries(re2_library INTERFACE ${re2_ARCHIVE} Threads::Threads)
# From 2023 on, RE2 needs Abseil.
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED re2)
list(REMOVE_ITEM re2_STATIC_LIBRARIES re2)
target_link_libraries(re2_library INTERFACE ${re2_STATIC_LIBRARIES})
