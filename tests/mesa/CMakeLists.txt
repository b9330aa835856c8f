# Libraries under which Mesa's Vulkan drivers for AMD and Intel open a card that is not there.
find_path(drm_headers_INCLUDE_DIR amdgpu_drm.h PATH_SUFFIXES libdrm REQUIRED)
header_library(libdrm_headers xf86drm.h libdrm-dev)
foreach(driver amdgpu i915)
  add_library(${driver}_preload MODULE preload.cpp ${driver}.cpp)
  target_include_directories(${driver}_preload PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${driver}_preload SYSTEM PRIVATE ${drm_headers_INCLUDE_DIR})
  target_link_libraries(${driver}_preload PRIVATE vramwalk_os libdrm_headers)
  target_compile_options(${driver}_preload PRIVATE -U_FORTIFY_SOURCE -fvisibility=hidden)
  target_link_options(${driver}_preload PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  set_target_properties(${driver}_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins/mesa)
  add_dependencies(stand_ins ${driver}_preload)
endforeach()

# .ci/run puts a Mesa with the shim for amdgpu in build/mesa.
find_file(VRAMWALK_AMDGPU_SHIM libamdgpu_noop_drm_shim.so NO_DEFAULT_PATH
          PATHS ${PROJECT_SOURCE_DIR}/build/mesa/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
