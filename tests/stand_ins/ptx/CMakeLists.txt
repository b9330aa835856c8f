add_library(ptx_interpreter STATIC arithmetic.cpp interpreter.cpp lexer.cpp memory_access.cpp parser.cpp scheduler.cpp
            translator.cpp)
target_include_directories(ptx_interpreter PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ptx_interpreter PUBLIC vramwalk_base)
optimize(arithmetic.cpp memory_access.cpp scheduler.cpp)
