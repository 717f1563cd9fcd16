layerscope_library(execute PUBLIC layerscope_plan)
target_compile_options(layerscope_execute PRIVATE -O3 -fopenmp-simd -fno-trapping-math)
