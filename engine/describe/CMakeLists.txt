find_package(nlohmann_json REQUIRED)
layerscope_library(describe PUBLIC layerscope_graph nlohmann_json::nlohmann_json
                   PRIVATE layerscope_arrays layerscope_platform layerscope_runtime)
set_target_properties(layerscope_describe PROPERTIES UNITY_BUILD_BATCH_SIZE 32)
