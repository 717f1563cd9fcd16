layerscope_library(stepped PUBLIC layerscope_simulate layerscope_execute PRIVATE layerscope_arrays)
# The machines' loops over cores must become vector code.
target_compile_options(layerscope_stepped PRIVATE -O3 -fopenmp-simd)
