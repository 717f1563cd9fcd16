find_package(Threads REQUIRED)
layerscope_library(conformance PUBLIC layerscope_runtime PRIVATE Threads::Threads)
# Its time goes into the plugins, so further optimising would only lengthen the build.
target_compile_options(layerscope_conformance PRIVATE -O1)
set_target_properties(layerscope_conformance PROPERTIES UNITY_BUILD_BATCH_SIZE 16)

add_executable(layerscope-conformance main.cpp)
target_link_libraries(layerscope-conformance PRIVATE layerscope_conformance)
add_dependencies(layerscope-conformance layerscope_plugins)
