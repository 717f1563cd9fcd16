find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
layerscope_library(onnx PUBLIC layerscope_graph PRIVATE layerscope_platform layerscope_runtime onnx_proto)
