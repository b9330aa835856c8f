set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU memory stress and validation suite")

if(WIN32)
  install(TARGETS vramwalk DESTINATION .)
  install(FILES README.md CHANGELOG.md DESTINATION .)
  install(DIRECTORY docs results DESTINATION .)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_PACKAGE_FILE_NAME vramwalk-${PROJECT_VERSION}-windows-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
  return()
endif()

install(TARGETS vramwalk)
add_custom_command(OUTPUT vramwalk.1 DEPENDS vramwalk packaging/make-man-page packaging/vramwalk.1.in VERBATIM
                   COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-man-page $<TARGET_FILE:vramwalk> vramwalk.1)
add_custom_target(man_page ALL DEPENDS vramwalk.1)
install(FILES ${PROJECT_BINARY_DIR}/vramwalk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/vramwalk.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME vramwalk)
install(PROGRAMS scripts/slurm-job scripts/gpu-check DESTINATION ${CMAKE_INSTALL_DATADIR}/vramwalk)
install(DIRECTORY packaging/slurm packaging/nhc packaging/node-problem-detector packaging/systemd packaging/container
        packaging/kubernetes DESTINATION ${CMAKE_INSTALL_DATADIR}/vramwalk USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs results TYPE DOC)

# A package needs the libc that it was built against.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The vramwalk project")
set(CPACK_PACKAGE_DESCRIPTION "Says which ranges of a card's memory are wrong, fault or slow down, on CUDA, HIP and Vulkan.")
set(CPACK_PACKAGE_FILE_NAME vramwalk-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, libamdhip64-5")
include(CPack)
