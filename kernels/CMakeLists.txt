# Builds the kernels for every GPU that the compilers at hand know, and describes the images in images.cmake.
# A family is a folder with an entry_points.cu, and gets an image of its own for each target.
file(GLOB families CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */entry_points.cu)
list(TRANSFORM families REPLACE "/entry_points.cu" "")
set(memory_family memory)
set(chip_family chip)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/memory/entry_points.cu)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(common -std=c++20 -O3 -I${PROJECT_SOURCE_DIR})
set(images "")
set(nvcc_major 0)
foreach(family IN LISTS families)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${family})
endforeach()

# For the families in the list that `which` names.
macro(add_image which name)
  foreach(family IN LISTS ${which})
    set(entry_points ${CMAKE_CURRENT_SOURCE_DIR}/${family}/entry_points.cu)
    list(APPEND images ${CMAKE_CURRENT_BINARY_DIR}/${family}/${name})
    add_custom_command(OUTPUT ${family}/${name} COMMAND ${ARGN} ${common} ${entry_points} -o ${family}/${name}
                       DEPENDS ${entry_points} ${headers} VERBATIM)
  endforeach()
endmacro()

# Sets `result` to whether the command can build the kernels. A clang may lack a target, or lld; an nvcc may be too old.
# Building them takes seconds, so it builds an empty file, and a clang also parses them.
function(probe_compiler result)
  file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/probe.cu)
  execute_process(COMMAND ${ARGN} ${common} probe.cu -o probe.out WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
  if(status EQUAL 0 AND "--cuda-device-only" IN_LIST ARGN)
    execute_process(COMMAND ${ARGN} ${common} ${source} -fsyntax-only -Wno-unused-command-line-argument
                    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
  endif()
  if(status EQUAL 0)
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
    if(ARGV1)
      message(WARNING "${ARGV1} cannot build the kernels, and is passed over:\n${errors}")
    endif()
  endif()
endfunction()

if(VRAMWALK_GPU_KERNELS)
  find_program(VRAMWALK_CLANG NAMES clang++-19 clang++-20 clang++-21 clang++-22 clang++-18 clang++ DOC "For PTX and AMD code")
  find_program(VRAMWALK_NEWEST_CLANG NAMES clang++-22 clang++-21 clang++-20 DOC "For the AMD targets that the other lacks")
  find_program(VRAMWALK_ROCM_CLANG clang++ PATHS $ENV{ROCM_PATH}/llvm/bin /opt/rocm/llvm/bin NO_DEFAULT_PATH)
  find_program(VRAMWALK_NVCC nvcc HINTS ${PROJECT_SOURCE_DIR}/build/cuda-13/bin $ENV{CUDA_HOME}/bin
               PATHS /usr/local/cuda/bin)

  # PTX ISA 6.0 for sm_50 loads on every driver since CUDA 9, for every card since Maxwell.
  set(clang_ptx ${VRAMWALK_CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent
                -S ${VRAMWALK_WARNINGS})
  set(later_sms 53 75 80 89)
  set(later_isas 60 65 70 84)
  probe_compiler(has_clang_ptx ${clang_ptx} --cuda-gpu-arch=sm_89 --cuda-feature=+ptx84)
  if(has_clang_ptx)
    add_image(families ptx.ptx ${clang_ptx} --cuda-gpu-arch=sm_50 --cuda-feature=+ptx60)
    # Each adds types of arithmetic, and has the oldest ISA that holds them.
    foreach(sm isa IN ZIP_LISTS later_sms later_isas)
      add_image(chip_family compute_${sm}.ptx ${clang_ptx} --cuda-gpu-arch=sm_${sm} --cuda-feature=+ptx${isa})
    endforeach()
  endif()

  probe_compiler(has_nvcc ${VRAMWALK_NVCC} -ptx)
  if(has_nvcc)
    execute_process(COMMAND ${VRAMWALK_NVCC} --version OUTPUT_VARIABLE version)
    string(REGEX MATCH "release ([0-9]+)" version "${version}")
    set(nvcc_major ${CMAKE_MATCH_1})
    execute_process(COMMAND ${VRAMWALK_NVCC} --list-gpu-code OUTPUT_VARIABLE listing)
    string(REGEX MATCHALL "sm_[0-9]+" targets "${listing}")
    list(REMOVE_DUPLICATES targets)
    list(SORT targets COMPARE NATURAL)
    foreach(target IN LISTS targets)
      if(NOT VRAMWALK_ONLY_TARGETS OR target IN_LIST VRAMWALK_ONLY_TARGETS)
        add_image(families ${target}.cubin ${VRAMWALK_NVCC} -cubin -arch=${target} -Wno-deprecated-gpu-targets)
      endif()
    endforeach()
    if(NOT has_clang_ptx)
      list(GET targets 0 oldest)
      add_image(families ptx.ptx ${VRAMWALK_NVCC} -ptx -arch=${oldest} -Wno-deprecated-gpu-targets)
    endif()
  elseif(VRAMWALK_STRICT)
    message(FATAL_ERROR "A strict build needs the CUDA Toolkit's nvcc.")
  endif()

  # Code object version 4 loads on ROCm 5 to 7. Each target is built by the first of these compilers that knows it.
  set(amd_options -x hip --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -mcode-object-version=4
                  ${VRAMWALK_WARNINGS})
  set(amd_targets "")
  foreach(clang IN ITEMS ${VRAMWALK_ROCM_CLANG} ${VRAMWALK_CLANG} ${VRAMWALK_NEWEST_CLANG})
    probe_compiler(works ${clang} ${amd_options} --offload-arch=gfx906)
    if(NOT works)
      continue()
    endif()
    execute_process(COMMAND ${clang} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
                    OUTPUT_VARIABLE listing ERROR_VARIABLE listing)
    string(REGEX MATCHALL "gfx[-0-9a-z]+" targets "${listing}")
    list(FILTER targets INCLUDE REGEX "^gfx(80[3-9]|810|9..|1[0-9]..)$")
    list(REMOVE_ITEM targets ${amd_targets} "")
    foreach(target IN LISTS targets)
      # The tests simulate many AMD chips, and a stand-in reads only an image's target and argument layout.
      set(compile ${target}.hsaco ${clang} ${amd_options} --offload-arch=${target})
      if(VRAMWALK_ONLY_TARGETS AND NOT target IN_LIST VRAMWALK_ONLY_TARGETS)
        add_image(memory_family ${compile} -I${PROJECT_SOURCE_DIR}/tests/support/hollow)
      else()
        add_image(families ${compile})
      endif()
    endforeach()
    list(APPEND amd_targets ${targets})
  endforeach()

  if(NOT images)
    message(FATAL_ERROR "No compiler for GPU kernels was found. Install clang-19 and lld-19, or let scripts/run do it.")
  elseif(VRAMWALK_STRICT AND NOT (has_clang_ptx AND "gfx950" IN_LIST amd_targets AND "gfx1153" IN_LIST amd_targets))
    message(FATAL_ERROR "A strict build needs clang-19, lld-19, clang-22 and lld-22.")
  endif()
endif()

find_program(VRAMWALK_GLSLANG glslangValidator)
if(NOT VRAMWALK_GLSLANG)
  message(FATAL_ERROR "glslangValidator was not found. Install glslang-tools, or let scripts/run or scripts/test do it.")
endif()
file(GLOB shader_parts CONFIGURE_DEPENDS memory/vulkan/*)
macro(add_shader name file)
  list(APPEND images ${CMAKE_CURRENT_BINARY_DIR}/memory/${name}.spv)
  add_custom_command(OUTPUT memory/${name}.spv DEPENDS ${shader_parts} ${headers} VERBATIM
                     COMMAND ${VRAMWALK_GLSLANG} --quiet --target-env vulkan1.1 -I${PROJECT_SOURCE_DIR} ${ARGN}
                             ${CMAKE_CURRENT_SOURCE_DIR}/memory/vulkan/${file} -o memory/${name}.spv)
endmacro()
add_shader(spirv-walk walk.comp)
foreach(narrow 0 1 2)
  add_shader(spirv-scattered-${narrow} scattered.comp -DNARROW=${narrow})
endforeach()

add_custom_target(kernel_images DEPENDS ${images})
file(CONFIGURE OUTPUT images.cmake CONTENT [[
set(VRAMWALK_IMAGES "@images@")
set(VRAMWALK_IMAGE_FOLDER "@CMAKE_CURRENT_BINARY_DIR@")
set(VRAMWALK_NVCC_MAJOR @nvcc_major@)
]] @ONLY)
