find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

layerscope_library(cli PUBLIC layerscope_tune layerscope_workflow PRIVATE layerscope_arrays layerscope_conformance layerscope_describe layerscope_platform fmt::fmt nlohmann_json::nlohmann_json)

add_executable(layerscope-cli main.cpp)
target_link_libraries(layerscope-cli PRIVATE layerscope_cli layerscope_platform CLI11::CLI11)
add_dependencies(layerscope-cli layerscope_plugins)
