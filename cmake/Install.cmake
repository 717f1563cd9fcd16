# Programs and the library find plugins and resources relative to themselves, so these folders are not configurable.
# The components are `library`, which the others need, `cli` and `window`. Plugins install where they are made.
include(CMakePackageConfigHelpers)
set(package_files ${PROJECT_SOURCE_DIR}/cmake/package)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

add_custom_target(layerscope_product)
add_dependencies(layerscope_product layerscope_shared layerscope_plugins)

install(TARGETS layerscope_shared layerscope_plugin_kit EXPORT Layerscope
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY engine/include/ plugins/include/ DESTINATION include)
install(EXPORT Layerscope NAMESPACE Layerscope:: FILE LayerscopeConfig.cmake DESTINATION lib/cmake/Layerscope)
write_basic_package_version_file(LayerscopeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/LayerscopeConfigVersion.cmake DESTINATION lib/cmake/Layerscope)

if(LAYERSCOPE_MINIMAL)
  install(TARGETS layerscope-conformance DESTINATION bin)
  return()
endif()

add_dependencies(layerscope_product layerscope layerscope-cli)
install(DIRECTORY resources/ DESTINATION share/layerscope)
install(DIRECTORY docs DESTINATION share/doc/layerscope PATTERN man EXCLUDE)
install(FILES README.md CHANGELOG.md ${package_files}/copyright DESTINATION share/doc/layerscope)
install(DIRECTORY plugins/example DESTINATION share/doc/layerscope/plugins)

install(TARGETS layerscope-cli DESTINATION bin COMPONENT cli)
install(FILES docs/man/layerscope-cli.1 DESTINATION share/man/man1 COMPONENT cli)

install(TARGETS layerscope DESTINATION bin COMPONENT window)
install(FILES docs/man/layerscope.1 DESTINATION share/man/man1 COMPONENT window)
install(FILES ${package_files}/layerscope.desktop DESTINATION share/applications COMPONENT window)
install(FILES resources/icons/layerscope.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT window)
install(FILES ${package_files}/app.layerscope.Layerscope.metainfo.xml DESTINATION share/metainfo COMPONENT window)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${package_files}/CompressManuals.cmake)
set(CPACK_PACKAGE_NAME layerscope)
set(CPACK_PACKAGE_CONTACT "Layerscope <layerscope@example.invalid>" CACHE STRING "The maintainer of the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workbench for profiling neural networks at 1 to 32 bits")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Layerscope feeds camera frames through a network whose every layer can run at
its own precision, and shows feature maps, each layer's latency and error, and
its use of a simulated accelerator. The package holds the window, the command
line, the C++ library and the headers for plugins.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded while it runs, and so shows in no file's list of libraries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, fonts-dejavu-core, qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6 (<< 6.5)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${package_files}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
