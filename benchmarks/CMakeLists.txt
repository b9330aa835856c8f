add_executable(vramwalk-bench benchmarks.cpp main.cpp registration.cpp)
target_link_libraries(vramwalk-bench PRIVATE vramwalk_supervisor cli11_headers)
set_target_properties(vramwalk-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS vramwalk-bench)

# Distributions ship Google Benchmark only as a shared library. The scripts build a static one from its source package,
# which comes first, even where an earlier configuration found the other.
unset(benchmark_DIR CACHE)
find_package(benchmark REQUIRED HINTS ${PROJECT_SOURCE_DIR}/build/benchmark)
target_link_libraries(vramwalk-bench PRIVATE benchmark::benchmark)
get_target_property(benchmark_type benchmark::benchmark TYPE)
if(benchmark_type STREQUAL STATIC_LIBRARY)
  target_link_options(vramwalk-bench PRIVATE -static-libstdc++ -static-libgcc)
endif()
