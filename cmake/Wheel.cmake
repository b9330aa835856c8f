# Run by CPack: makes a Python wheel of the staged installation. It holds no Python. pip puts its "scripts" on the PATH,
# and its "data" at the top of the environment, so the files lie as in any other installation.
set(name ${CPACK_PACKAGE_NAME}-${CPACK_PACKAGE_VERSION})
set(tag py3-none-${CPACK_WHEEL_PLATFORM})
set(tree ${CPACK_TOPLEVEL_DIRECTORY}/wheel)
file(COPY ${CPACK_TEMPORARY_DIRECTORY}/bin/ DESTINATION ${tree}/${name}.data/scripts)
file(COPY ${CPACK_TEMPORARY_DIRECTORY}/share DESTINATION ${tree}/${name}.data/data)
file(WRITE ${tree}/${name}.dist-info/WHEEL "Wheel-Version: 1.0\nGenerator: cpack\nRoot-Is-Purelib: false\nTag: ${tag}\n")
file(WRITE ${tree}/${name}.dist-info/METADATA
     "Metadata-Version: 2.1\nName: ${CPACK_PACKAGE_NAME}\nVersion: ${CPACK_PACKAGE_VERSION}\n"
     "Summary: ${CPACK_PACKAGE_DESCRIPTION_SUMMARY}\n\n${CPACK_PACKAGE_DESCRIPTION}\n")
execute_process(COMMAND /usr/bin/python3 -m wheel pack ${tree} --dest-dir ${CPACK_TOPLEVEL_DIRECTORY}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_EXTERNAL_BUILT_PACKAGES ${CPACK_TOPLEVEL_DIRECTORY}/${name}-${tag}.whl)
