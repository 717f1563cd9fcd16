find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
layerscope_library(report
  PUBLIC layerscope_quantize layerscope_simulate
  PRIVATE layerscope_platform fmt::fmt nlohmann_json::nlohmann_json)
