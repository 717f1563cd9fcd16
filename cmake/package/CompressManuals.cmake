# Debian wants manual pages and the changelog compressed. CPack runs this on the staged files.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(COPY_FILE ${share}/doc/layerscope/CHANGELOG.md ${share}/doc/layerscope/changelog)
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9n ${pages} ${share}/doc/layerscope/changelog COMMAND_ERROR_IS_FATAL ANY)
