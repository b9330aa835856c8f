add_library(simulated_card STATIC card.cpp card_spec.cpp links.cpp memory_system.cpp runtime.cpp system.cpp)
target_include_directories(simulated_card PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated_card PUBLIC vramwalk_os)
optimize(card.cpp links.cpp memory_system.cpp)
add_custom_target(stand_ins)

# Each goes into a folder of its own for LD_LIBRARY_PATH, under every name in NAMES, so that no real driver is found first.
# For Windows, the names are those of DLLS.
function(add_stand_in target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;NAMES;DLLS")
  if(WIN32)
    set(ARG_NAMES ${ARG_DLLS})
  endif()
  add_library(${target}_stand_in MODULE ${ARG_SOURCES})
  target_link_libraries(${target}_stand_in PRIVATE simulated_card)
  target_link_options(${target}_stand_in PRIVATE LINKER:--exclude-libs,ALL)
  # A sanitizer's own functions come from the program.
  if(NOT VRAMWALK_SANITIZE)
    target_link_options(${target}_stand_in PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target}_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins/${target})
  foreach(name IN LISTS ARG_NAMES)
    add_custom_command(TARGET ${target}_stand_in POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}_stand_in> ${name}
                       WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins/${target})
  endforeach()
  add_dependencies(stand_ins ${target}_stand_in)
endfunction()

add_stand_in(cuda SOURCES cuda.cpp nvidia_image.cpp NAMES libcuda.so.1 DLLS nvcuda.dll)
add_subdirectory(ptx)
target_link_libraries(cuda_stand_in PRIVATE ptx_interpreter)
if(TARGET cuda_headers)
  target_link_libraries(cuda_stand_in PRIVATE cuda_headers)
  target_compile_definitions(cuda_stand_in PRIVATE VRAMWALK_HAS_CUDA_H)
  # Keeps the build without a toolkit from rotting.
  add_library(cuda_stand_in_without_toolkit OBJECT cuda.cpp)
  target_link_libraries(cuda_stand_in_without_toolkit PRIVATE simulated_card)
endif()

add_stand_in(nvml SOURCES nvml.cpp NAMES libnvidia-ml.so.1 DLLS nvml.dll)

add_library(amd_code_object STATIC amd_code_object.cpp rocm.cpp)
target_link_libraries(amd_code_object PUBLIC simulated_card)
set(hip5_dlls amdhip64.dll)
set(hip6_dlls amdhip64_6.dll amdhip64_7.dll)
foreach(version 5 6)
  add_stand_in(hip${version} SOURCES hip.cpp NAMES libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7
               DLLS ${hip${version}_dlls})
  target_link_libraries(hip${version}_stand_in PRIVATE hip_headers amd_code_object)
  target_compile_definitions(hip${version}_stand_in PRIVATE SIMULATED_HIP_${version})
endforeach()

if(WIN32)
  # The images are ELF files. They need nothing from the one header that <elf.h> takes from the C library.
  header_library(elf_header elf.h libc6-dev)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/bits/auxv.h CONTENT "")
  add_stand_in(windows SOURCES windows/event_log.cpp windows/graphics_kernel.cpp DLLS wevtapi.dll)
endif()

if(WIN32 OR NOT CMAKE_CROSSCOMPILING)
  add_stand_in(vulkan SOURCES vulkan/cards.cpp vulkan/loader.cpp vulkan/memory.cpp vulkan/work.cpp
               NAMES libvulkan.so.1 DLLS vulkan-1.dll)
  target_link_libraries(vulkan_stand_in PRIVATE vulkan_headers)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  find_library(VRAMWALK_VULKAN_LOADER vulkan REQUIRED)
  target_compile_definitions(vulkan_stand_in PRIVATE REAL_LOADER="${VRAMWALK_VULKAN_LOADER}")
endif()
