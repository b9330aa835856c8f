include(GNUInstallDirs)

install(TARGETS vramwalk)
install(FILES packaging/vramwalk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/vramwalk.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME vramwalk)
install(PROGRAMS scripts/slurm-job scripts/gpu-check DESTINATION ${CMAKE_INSTALL_DATADIR}/vramwalk)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs results TYPE DOC)

# A package needs the libc that it was built against.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The vramwalk project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU memory stress and validation suite")
set(CPACK_PACKAGE_DESCRIPTION "Says which ranges of a card's memory are wrong, fault or slow down, on CUDA, HIP and Vulkan.")
set(CPACK_PACKAGE_FILE_NAME vramwalk-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, libamdhip64-5")
include(CPack)
