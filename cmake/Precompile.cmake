# Without optimization, much of a file's time goes on the same library headers, so they are parsed once for all targets.

function(add_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

add_precompiled(common_precompiled ${CMAKE_CURRENT_LIST_DIR}/standard_headers.h)
add_precompiled(test_precompiled ${CMAKE_CURRENT_LIST_DIR}/standard_headers.h <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(test_precompiled PRIVATE GTest::gmock)

function(precompile_for target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(options MATCHES "-O[1-3]")
    return()
  endif()
  # A precompiled header suits only the flags that it was built with, and programs would get -fPIE.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  if(target MATCHES "_tests$")
    target_precompile_headers(${target} REUSE_FROM test_precompiled)
  else()
    target_precompile_headers(${target} REUSE_FROM common_precompiled)
  endif()
endfunction()

function(precompile_below folder)
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(folder IN LISTS folders)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      if(NOT type MATCHES "UTILITY|INTERFACE_LIBRARY")
        precompile_for(${target})
      endif()
    endforeach()
    precompile_below(${folder})
  endforeach()
endfunction()

precompile_below(${PROJECT_SOURCE_DIR})

# The kernels are far too slow on the host without optimization.
if(NOT VRAMWALK_SANITIZE)
  file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/harness/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} runs_kernels REGEX "^#include \"kernels/memory/(dispatch|pattern)\\.h\"")
    if(runs_kernels)
      set_source_files_properties(${source} DIRECTORY ${PROJECT_SOURCE_DIR}/harness
                                  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endif()
