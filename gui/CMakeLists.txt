find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg)
find_package(CLI11 REQUIRED)

layerscope_library(gui PUBLIC Qt6::Widgets layerscope_live layerscope_tune PRIVATE Qt6::Svg layerscope_hub layerscope_platform)
set_target_properties(layerscope_gui PROPERTIES AUTOMOC ON UNITY_BUILD_MODE GROUP)
# Widget code spends its time inside Qt, so further optimising would only lengthen the build.
target_compile_options(layerscope_gui PRIVATE -O1)

# One unity batch for each folder.
get_target_property(sources layerscope_gui SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_executable(layerscope main.cpp)
target_compile_options(layerscope PRIVATE -O0)
target_link_libraries(layerscope PRIVATE layerscope_gui CLI11::CLI11)
add_dependencies(layerscope layerscope_plugins)
