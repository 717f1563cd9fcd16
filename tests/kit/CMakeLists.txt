add_library(test_plugin MODULE plugin/test_plugin.cpp)
target_link_libraries(test_plugin PRIVATE Layerscope::plugin)

find_package(Qt6 REQUIRED COMPONENTS Gui)
layerscope_tests(kit Layerscope::layerscope Qt6::Gui layerscope_arrays layerscope_platform layerscope_vision)
target_sources(test_kit PRIVATE ../cli/desk.cpp)
add_dependencies(test_kit example layerscope-cli test_plugin)
target_compile_definitions(test_kit PRIVATE
  EXAMPLE_PLUGIN="$<TARGET_FILE:example>" TEST_PLUGIN="$<TARGET_FILE:test_plugin>"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  CMAKE_PROGRAM="${CMAKE_COMMAND}" COMPILER="${CMAKE_CXX_COMPILER}" COMPILER_FLAGS="${CMAKE_CXX_FLAGS}")
