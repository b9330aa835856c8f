find_package(benchmark REQUIRED)

embed_files(${CMAKE_CURRENT_BINARY_DIR}/shapes.cpp HEADER benchmarks/benchmarks.h TYPE Image FUNCTION shape_images
            TEXT std::string_view FILES ${VRAMWALK_SHAPE_IMAGES})
add_executable(vramwalk-bench benchmarks.cpp main.cpp ${CMAKE_CURRENT_BINARY_DIR}/shapes.cpp)
add_dependencies(vramwalk-bench shape_images)
target_link_libraries(vramwalk-bench PRIVATE vramwalk_supervisor benchmark::benchmark)

# Distributions ship Google Benchmark only as a shared library. A copy beside the program lets both be carried to a card.
set_target_properties(vramwalk-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH "$ORIGIN")
get_target_property(kind benchmark::benchmark TYPE)
if(kind STREQUAL SHARED_LIBRARY)
  add_custom_command(TARGET vramwalk-bench POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:benchmark::benchmark>
                             ${PROJECT_BINARY_DIR}/$<TARGET_SONAME_FILE_NAME:benchmark::benchmark>)
endif()
