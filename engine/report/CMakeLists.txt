find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(pangocairo REQUIRED IMPORTED_TARGET GLOBAL pangocairo)
layerscope_library(report
  PUBLIC layerscope_quantize layerscope_simulate
  PRIVATE layerscope_platform fmt::fmt nlohmann_json::nlohmann_json PkgConfig::pangocairo)
set_target_properties(layerscope_report PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
target_compile_options(layerscope_report PRIVATE -O1)
