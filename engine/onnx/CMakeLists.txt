include(${PROJECT_SOURCE_DIR}/cmake/Onnx.cmake)
layerscope_library(onnx PUBLIC layerscope_graph PRIVATE layerscope_platform layerscope_runtime ONNX::onnx_proto)
