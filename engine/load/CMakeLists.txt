layerscope_library(load PUBLIC layerscope_graph
                   PRIVATE layerscope_describe layerscope_hub layerscope_onnx layerscope_platform layerscope_simplify)
