# What an installation holds. On Windows it is one folder.
if(WIN32)
  set(CMAKE_INSTALL_DOCDIR .)
  install(TARGETS vramwalk DESTINATION .)
else()
  install(TARGETS vramwalk)
  add_custom_command(OUTPUT vramwalk.1 DEPENDS vramwalk packaging/make-man-page packaging/vramwalk.1.in VERBATIM
                     COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-man-page vramwalk.1 ${CMAKE_CROSSCOMPILING_EMULATOR}
                             $<TARGET_FILE:vramwalk>)
  add_custom_target(man_page ALL DEPENDS vramwalk.1)
  install(FILES ${PROJECT_BINARY_DIR}/vramwalk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/vramwalk.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME vramwalk)
  install(PROGRAMS scripts/slurm-job scripts/gpu-check DESTINATION ${CMAKE_INSTALL_DATADIR}/vramwalk)
  install(DIRECTORY packaging/slurm packaging/nhc packaging/node-problem-detector packaging/systemd packaging/container
          packaging/kubernetes DESTINATION ${CMAKE_INSTALL_DATADIR}/vramwalk USE_SOURCE_PERMISSIONS)
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs results TYPE DOC)
