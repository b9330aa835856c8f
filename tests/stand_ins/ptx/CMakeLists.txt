add_library(ptx_interpreter STATIC arithmetic.cpp defects.cpp interpreter.cpp lexer.cpp matrix.cpp memory_access.cpp
            moves.cpp parser.cpp scheduler.cpp translator.cpp)
target_include_directories(ptx_interpreter PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ptx_interpreter PUBLIC vramwalk_base)
# Without the instruction, a fused multiply-add is a call for each lane. Processors with AVX2 have it.
if(has_avx2)
  list(APPEND optimized -mfma)
endif()
optimize(arithmetic.cpp defects.cpp matrix.cpp memory_access.cpp moves.cpp scheduler.cpp)
