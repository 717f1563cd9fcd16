find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
layerscope_library(workflow
  PUBLIC layerscope_execute layerscope_export
         layerscope_fit layerscope_load layerscope_report layerscope_stepped layerscope_vision
  PRIVATE layerscope_arrays layerscope_describe layerscope_hub layerscope_platform CLI11::CLI11
          nlohmann_json::nlohmann_json)
# CLI11 is slow to compile, and nothing else here needs it.
set_source_files_properties(model_arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
