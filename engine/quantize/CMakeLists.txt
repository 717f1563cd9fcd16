layerscope_library(quantize PUBLIC layerscope_graph)
# Rounding every weight of a network stands between a click and its result.
target_compile_options(layerscope_quantize PRIVATE -O3 -fopenmp-simd -fno-trapping-math)
