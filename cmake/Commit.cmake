# Writes OUTPUT, a C++ file that names the commit, unless it does so already.
execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/.. OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE
                ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace vramwalk {\nconst char* built_from_commit() { return \"${commit}\"; }\n}\n")
