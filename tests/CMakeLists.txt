if(VRAMWALK_PORTABLE)
  block()
    add_compile_options(-O0 -w)
    set(INSTALL_GTEST OFF CACHE BOOL "")
    set(gtest_disable_pthreads ${WIN32} CACHE BOOL "")
    add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
  endblock()
else()
  find_package(GTest REQUIRED COMPONENTS GTest GMock CONFIG GLOBAL)
endif()
include(GoogleTest)
header_library(valijson_headers valijson/validator.hpp libvalijson-dev)

find_path(hip_headers_INCLUDE_DIR hip/hip_runtime_api.h PATHS $ENV{ROCM_PATH}/include /opt/rocm/include /usr/include)
header_library(hip_headers hip/hip_runtime_api.h libamdhip64-dev hsa)
target_compile_definitions(hip_headers INTERFACE __HIP_PLATFORM_AMD__)

if(NOT CMAKE_CROSSCOMPILING)
  find_path(cuda_headers_INCLUDE_DIR cudaTypedefs.h HINTS $ENV{CUDA_HOME} PATHS /usr/local/cuda
            PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  if(cuda_headers_INCLUDE_DIR OR VRAMWALK_STRICT)
    header_library(cuda_headers cudaTypedefs.h "the CUDA Toolkit")
  else()
    message(WARNING "There is no CUDA Toolkit, so our declarations are not held against cuda.h.")
  endif()

  # .ci/run puts what a toolkit lacks in build/nvidia.
  find_path(nvml_headers_INCLUDE_DIR nvml.h HINTS $ENV{CUDA_HOME} PATHS /usr/local/cuda ${PROJECT_SOURCE_DIR}/build/nvidia
            PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  if(nvml_headers_INCLUDE_DIR OR VRAMWALK_STRICT)
    header_library(nvml_headers nvml.h "the CUDA Toolkit")
  endif()
endif()

# Compiling the tests takes longer than running their own code, so only what simulates a card is optimized.
add_compile_options(-O0)
# Loops over lanes vectorize only at -O3. SSE2 cannot multiply vectors of words, which every hashed pattern does.
set(optimized -O3 -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(STRINGS /proc/cpuinfo has_avx2 REGEX "^flags.* avx2 " LIMIT_COUNT 1)
endif()
if(has_avx2)
  list(APPEND optimized -mavx2)
endif()
function(optimize)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${optimized}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

add_subdirectory(stand_ins)

add_library(test_support STATIC support/code_files.cpp support/scratch.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC vramwalk_os GTest::gmock GTest::gtest_main PRIVATE json_headers zlib_library)

function(add_tests label)
  add_executable(${label}_tests ${ARGN})
  target_link_libraries(${label}_tests PRIVATE test_support)
  gtest_discover_tests(${label}_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${label})
endfunction()

add_library(fuzz_readers STATIC fuzz/readers.cpp)
target_include_directories(fuzz_readers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_readers PUBLIC vramwalk_supervisor vramwalk_repro)
# Only scripts/fuzz builds this, with Clang.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/entry_points.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_readers)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/(linux_files|host_margin)_test.cpp$")
endif()
add_tests(unit ${sources})
target_link_libraries(unit_tests PRIVATE fuzz_readers)
target_compile_definitions(unit_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

# The Linux build's tests run these programs under Wine.
if(WIN32)
  # In one unit, or without inlining, the names of their sections are more than an object file of Windows can hold.
  target_compile_options(unit_tests PRIVATE -O1)
  set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
  add_executable(close_window wine/close_window.cpp)
  target_link_libraries(close_window PRIVATE vramwalk_os)
  return()
endif()

# add_script_test(NAME SCRIPT LABELS [ARGUMENT...]). A script takes the build's folder, and exits 77 to skip itself.
function(add_script_test name script labels)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels};slow" COST 60 SKIP_RETURN_CODE 77)
endfunction()

add_script_test(Package.InstallsAndRuns package/install_test package)
if(VRAMWALK_PORTABLE)
  add_script_test(Package.EveryFormatRunsWithOldGlibc package/formats_test package ${VRAMWALK_SYSROOT})
endif()
# These builds leave out the end-to-end tests, which would take too long.
if(CMAKE_CROSSCOMPILING OR VRAMWALK_SANITIZE)
  add_script_test(WholeRuns.AreRightAndOpenElsewhere whole_runs/runs_test whole_runs ${VRAMWALK_KERNELS_FROM}/vramwalk)
  return()
endif()

add_tests(abi abi/hip_test.cpp)
target_link_libraries(abi_tests PRIVATE hip_headers)
if(TARGET cuda_headers)
  target_sources(abi_tests PRIVATE abi/cuda_test.cpp)
  target_link_libraries(abi_tests PRIVATE cuda_headers)
endif()

if(TARGET nvml_headers)
  target_sources(abi_tests PRIVATE abi/nvml_test.cpp)
  target_link_libraries(abi_tests PRIVATE nvml_headers)
endif()

# Real libraries that load without a GPU.
find_library(VRAMWALK_CUDA_STUB cuda HINTS $ENV{CUDA_HOME} PATHS /usr/local/cuda NO_DEFAULT_PATH
             PATH_SUFFIXES lib64/stubs targets/${CMAKE_SYSTEM_PROCESSOR}-linux/lib/stubs)
find_library(VRAMWALK_HIP_LIBRARY amdhip64 PATHS $ENV{ROCM_PATH}/lib /opt/rocm/lib)
find_program(VRAMWALK_HIPCC hipcc PATHS $ENV{ROCM_PATH}/bin /opt/rocm/bin)
if(VRAMWALK_STRICT AND NOT (VRAMWALK_CUDA_STUB AND VRAMWALK_HIP_LIBRARY AND VRAMWALK_HIPCC))
  message(FATAL_ERROR "A strict build needs the CUDA Toolkit's stub library, libamdhip64 and hipcc.")
endif()

find_file(VRAMWALK_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d REQUIRED)
find_file(VRAMWALK_NEW_LAVAPIPE lvp_icd.x86_64.json PATHS ${PROJECT_SOURCE_DIR}/build/lavapipe/share/vulkan/icd.d NO_DEFAULT_PATH)

add_subdirectory(mesa)
add_subdirectory(mock_kfd)

add_library(transcript STATIC conformance/transcript.cpp)
target_include_directories(transcript PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(transcript PUBLIC vramwalk_probes)
add_executable(print_transcript conformance/print_transcript.cpp)
target_link_libraries(print_transcript PRIVATE transcript)

add_tests(conformance conformance/conformance_test.cpp conformance/several_devices_test.cpp)
target_link_libraries(conformance_tests PRIVATE transcript mock_cards)
target_compile_definitions(conformance_tests PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}" LAVAPIPE="${VRAMWALK_LAVAPIPE}"
                           PRINT_TRANSCRIPT="$<TARGET_FILE:print_transcript>")
add_dependencies(conformance_tests stand_ins print_transcript)
set_target_properties(conformance_tests PROPERTIES
                      BUILD_RPATH "${PROJECT_BINARY_DIR}/stand-ins/cuda;${PROJECT_BINARY_DIR}/stand-ins/hip6")
# Unlike the newer kind of search path, this one comes before LD_LIBRARY_PATH, so no real driver is found.
target_link_options(conformance_tests PRIVATE LINKER:--disable-new-dtags)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS end_to_end/*.cpp)
add_tests(end_to_end ${sources})
target_link_libraries(end_to_end_tests PRIVATE valijson_headers mock_cards)
target_compile_definitions(end_to_end_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  CUDA_STUB="${VRAMWALK_CUDA_STUB}" HIP_LIBRARY="${VRAMWALK_HIP_LIBRARY}" LAVAPIPE="${VRAMWALK_LAVAPIPE}"
  NEW_LAVAPIPE="${VRAMWALK_NEW_LAVAPIPE}")
add_dependencies(end_to_end_tests vramwalk stand_ins)

if(VRAMWALK_BENCHMARKS)
  add_dependencies(end_to_end_tests vramwalk-bench)
endif()

find_program(VRAMWALK_OBJDUMP NAMES llvm-objdump-22 llvm-objdump-19 llvm-objdump)
find_program(VRAMWALK_OLD_OBJDUMP llvm-objdump-19)
find_program(VRAMWALK_READELF NAMES llvm-readelf-22 llvm-readelf-19 llvm-readelf)
find_program(VRAMWALK_NVDISASM nvdisasm HINTS $ENV{CUDA_HOME}/bin PATHS /usr/local/cuda/bin ${PROJECT_SOURCE_DIR}/build/nvidia/bin)
find_program(VRAMWALK_PTXAS ptxas HINTS $ENV{CUDA_HOME}/bin PATHS /usr/local/cuda/bin)
find_program(VRAMWALK_OLD_NVDISASM nvdisasm PATHS ${PROJECT_SOURCE_DIR}/build/nvidia-12/bin NO_DEFAULT_PATH)
find_program(VRAMWALK_OLD_PTXAS ptxas PATHS ${PROJECT_SOURCE_DIR}/build/nvidia-12/bin NO_DEFAULT_PATH)
add_tests(codegen codegen/chip_test.cpp codegen/hot_loop_test.cpp codegen/images.cpp codegen/listing.cpp
          codegen/mesa_test.cpp)
optimize(codegen/listing.cpp)
target_link_libraries(codegen_tests PRIVATE re2_library)
target_compile_definitions(codegen_tests PRIVATE KERNELS="${PROJECT_BINARY_DIR}/kernels" VRAMWALK="$<TARGET_FILE:vramwalk>"
                           PRELOADS="${PROJECT_BINARY_DIR}/stand-ins/mesa")
foreach(tool OBJDUMP OLD_OBJDUMP READELF NVDISASM PTXAS OLD_NVDISASM OLD_PTXAS AMDGPU_SHIM)
  if(VRAMWALK_STRICT AND NOT VRAMWALK_${tool})
    message(FATAL_ERROR "A strict build needs VRAMWALK_${tool}; .ci/run installs it.")
  endif()
  target_compile_definitions(codegen_tests PRIVATE ${tool}="${VRAMWALK_${tool}}")
endforeach()
add_dependencies(codegen_tests vramwalk stand_ins)

add_script_test(Targets.AgreeWithTheVendorsTools real_files/targets_test real_files)

# Each starts servers of its own, and is skipped without root or without them.
add_script_test(Slurm.RunsTheJob slurm/job_test slurm)
add_script_test(Slurm.HooksDrainABadNode slurm/hooks_test slurm)
add_script_test(Deploy.MonitorsReadTheCheck deploy/monitoring_test deploy)
add_script_test(Deploy.TheImageRunsTheJob deploy/container_test deploy)
add_script_test(Deploy.KubernetesBurnsInEachNodeOnce deploy/kubernetes_test deploy)

# The build itself uses nvcc. hipcc it does not need, so this shows that the source still suits it.
if(VRAMWALK_HIPCC)
  add_test(NAME Kernels.CompileWithHipcc
           COMMAND ${VRAMWALK_HIPCC} --genco --offload-arch=gfx906 --offload-arch=gfx90a --offload-arch=gfx1010 -O3
                   -std=c++20 -I${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/memory/entry_points.cu -o hipcc.co)
  set_tests_properties(Kernels.CompileWithHipcc PROPERTIES LABELS "abi;slow" COST 20 ENVIRONMENT HIP_PLATFORM=amd)
endif()

# CTest reads this after it has asked each program for its tests.
configure_file(properties.cmake.in properties.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/properties.cmake)
