layerscope_library(parsers PUBLIC layerscope_graph
                   PRIVATE layerscope_arrays layerscope_describe layerscope_onnx layerscope_platform
                           layerscope_simplify layerscope_workflow)
target_compile_options(layerscope_parsers PRIVATE -O1)
