if(WIN32)
  set(other_system posix)
  # Windows loads these only from its own folder, so linking to them is safe.
  set(system_libraries advapi32 ole32 setupapi shell32 uuid)
else()
  set(other_system windows)
  set(system_libraries ${CMAKE_DL_LIBS})
endif()

# One library for each folder. Each links only to those above it here.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/os/${other_system}/[^/]+$")
  add_library(vramwalk_${name} STATIC ${sources})
  target_link_libraries(vramwalk_${name} PUBLIC ${ARGN})
endfunction()

add_layer(base fmt_headers boost_headers toml_headers utf8_headers Threads::Threads)
add_layer(model vramwalk_base)
add_layer(os vramwalk_model ${system_libraries})
add_layer(store vramwalk_os json_headers)
add_layer(device vramwalk_os vulkan_headers)
add_layer(probes vramwalk_device)
add_layer(driver_messages vramwalk_model re2_library)
add_layer(telemetry vramwalk_device vramwalk_driver_messages)
add_layer(worker vramwalk_probes vramwalk_telemetry vramwalk_store)
add_layer(judge vramwalk_model)
add_layer(fleet vramwalk_judge)
add_layer(compare vramwalk_fleet)
add_layer(history vramwalk_compare vramwalk_store)
add_layer(report vramwalk_history re2_library)
add_layer(scheduler vramwalk_judge vramwalk_probes)
add_layer(supervisor vramwalk_scheduler vramwalk_worker vramwalk_report)
add_layer(framework vramwalk_os json_headers re2_library zlib_library zstd_library)
add_layer(explain vramwalk_framework vramwalk_driver_messages)
add_layer(repro vramwalk_explain vramwalk_judge)

# A probe that has no row in the catalogue, and a row or a switch that leaves something out, do not compile.
target_compile_options(vramwalk_probes PRIVATE $<IF:$<CXX_COMPILER_ID:GNU>,-Werror=missing-declarations,-Werror=missing-prototypes>)
target_compile_options(vramwalk_model PUBLIC -Werror=switch PRIVATE -Werror=missing-field-initializers)

# It alone uses fmt in header-only mode.
set_source_files_properties(base/fmt_runtime.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
configure_file(base/version.h.in ${generated}/base/version.h)
target_include_directories(vramwalk_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR} ${generated})

file(GLOB suites CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/suites/*.toml)
embed_files(${generated}/suites.cpp HEADER model/suite.h TYPE SuiteSource FUNCTION built_in_suites TEXT std::string
            FILES ${suites})
target_sources(vramwalk_model PRIVATE ${generated}/suites.cpp)

file(GLOB messages CONFIGURE_DEPENDS driver_messages/table/*.toml)
embed_files(${generated}/messages.cpp HEADER driver_messages/table.h TYPE RuleFile FUNCTION driver_message_files
            TEXT std::string_view FILES ${messages})
target_sources(vramwalk_driver_messages PRIVATE ${generated}/messages.cpp)

file(GLOB rules CONFIGURE_DEPENDS explain/rules/*.toml)
embed_files(${generated}/rules.cpp HEADER explain/rules.h TYPE RuleFile FUNCTION built_in_rule_files TEXT std::string_view
            FILES ${rules})
target_sources(vramwalk_explain PRIVATE ${generated}/rules.cpp)

embed_files(${generated}/styles.cpp HEADER report/html/styles.h TYPE html::StyleFile FUNCTION html::built_in_styles
            TEXT std::string_view FILES ${CMAKE_CURRENT_SOURCE_DIR}/report/html/style.css)
target_sources(vramwalk_report PRIVATE ${generated}/styles.cpp)

embed_files(${generated}/images.cpp HEADER device/images.h TYPE Image FUNCTION built_in_images TEXT std::string_view
            NAMED_FROM ${VRAMWALK_IMAGE_FOLDER} FILES ${VRAMWALK_IMAGES})
add_library(vramwalk_images STATIC ${generated}/images.cpp)
target_link_libraries(vramwalk_images PRIVATE vramwalk_model)
add_dependencies(vramwalk_images kernel_images)
target_link_libraries(vramwalk_device PRIVATE vramwalk_images)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
# Asked at every build, since a commit changes no file that the build depends on.
add_custom_target(commit BYPRODUCTS ${generated}/commit.cpp
                  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/commit.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
set_source_files_properties(${generated}/commit.cpp cli/options.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(vramwalk ${commands} ${generated}/commit.cpp)
target_link_libraries(vramwalk PRIVATE vramwalk_supervisor vramwalk_repro cli11_headers)
if(WIN32)
  enable_language(RC)
  configure_file(${PROJECT_SOURCE_DIR}/packaging/vramwalk.rc.in vramwalk.rc)
  target_sources(vramwalk PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/vramwalk.rc)
  target_link_options(vramwalk PRIVATE -s)
endif()
target_link_options(vramwalk PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(vramwalk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
