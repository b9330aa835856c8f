# Mock AMD cards below the real ROCm runtime: a library to preload, and with-cards, which does that.
set(folder ${PROJECT_BINARY_DIR}/stand-ins/mock-kfd)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mock_kfd MODULE ${sources})
target_include_directories(mock_kfd PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(mock_kfd SYSTEM PRIVATE include)
# The HSA headers lie beside HIP's.
target_link_libraries(mock_kfd PRIVATE vramwalk_os hip_headers Threads::Threads)
# Fortified headers define open() themselves.
target_compile_options(mock_kfd PRIVATE -U_FORTIFY_SOURCE -fvisibility=hidden ${optimized})
target_link_options(mock_kfd PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(mock_kfd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
configure_file(with-cards ${folder}/with-cards COPYONLY)
add_dependencies(stand_ins mock_kfd)

# .ci/run puts a HIP that knows the newer chips in build/rocm.
find_file(VRAMWALK_HIP_6_LIBRARY libamdhip64.so.6 PATHS ${PROJECT_SOURCE_DIR}/build/rocm/lib NO_DEFAULT_PATH)
if(VRAMWALK_STRICT AND NOT VRAMWALK_HIP_6_LIBRARY)
  message(FATAL_ERROR "A strict build needs conda-forge's hip-runtime-amd in build/rocm; .ci/run installs it.")
endif()
# A library that was not found has no folder.
cmake_path(GET VRAMWALK_HIP_LIBRARY PARENT_PATH system_hip_folder)
cmake_path(GET VRAMWALK_HIP_6_LIBRARY PARENT_PATH hip_6_folder)

# For the tests that include mock_card.h.
add_library(mock_cards INTERFACE)
target_compile_definitions(mock_cards INTERFACE WITH_CARDS="${folder}/with-cards"
                           SYSTEM_HIP_FOLDER="${system_hip_folder}" HIP_6_FOLDER="${hip_6_folder}")
