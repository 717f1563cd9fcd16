layerscope_library(graph)
