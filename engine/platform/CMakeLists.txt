find_package(CpuFeatures REQUIRED)
layerscope_library(platform PUBLIC layerscope_graph PRIVATE CpuFeatures::cpu_features ${CMAKE_DL_LIBS})
target_compile_definitions(layerscope_platform PUBLIC LAYERSCOPE_VERSION="${PROJECT_VERSION}")
