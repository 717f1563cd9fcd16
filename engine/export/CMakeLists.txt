include(${PROJECT_SOURCE_DIR}/cmake/Onnx.cmake)
layerscope_library(export PUBLIC layerscope_plan PRIVATE layerscope_arrays layerscope_onnx layerscope_platform ONNX::onnx_proto)
