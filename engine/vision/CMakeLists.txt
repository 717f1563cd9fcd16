include(${PROJECT_SOURCE_DIR}/cmake/OpenCv.cmake)
find_package(Threads REQUIRED)
layerscope_library(vision PUBLIC layerscope_graph Threads::Threads PRIVATE layerscope_platform opencv)
