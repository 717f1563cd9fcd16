layerscope_library(parsers PUBLIC layerscope_graph
                   PRIVATE layerscope_arrays layerscope_describe layerscope_onnx layerscope_platform
                           layerscope_load layerscope_recipe_file layerscope_report layerscope_simplify)
target_compile_options(layerscope_parsers PRIVATE -O1)
