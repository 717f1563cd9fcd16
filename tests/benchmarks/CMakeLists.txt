# The programs behind `./run check benchmark`.
add_executable(benchmark_worker layerscope_worker.cpp)
target_link_libraries(benchmark_worker PRIVATE layerscope_arrays layerscope_execute layerscope_load layerscope_recipe_file)
add_dependencies(benchmark_worker layerscope_plugins)

# That behind `./run check layers`.
add_executable(benchmark_layer_worker layer_worker.cpp)
target_link_libraries(benchmark_layer_worker PRIVATE layerscope_execute layerscope_load)
add_dependencies(benchmark_layer_worker layerscope_plugins)

add_executable(benchmark_preprocessing preprocessing.cpp)
target_link_libraries(benchmark_preprocessing PRIVATE layerscope_vision)

# That behind `./run check simulation`.
add_executable(benchmark_simulation simulation.cpp)
target_link_libraries(benchmark_simulation PRIVATE layerscope_workflow)
add_dependencies(benchmark_simulation layerscope_plugins)

add_custom_target(benchmarks DEPENDS benchmark_worker benchmark_layer_worker benchmark_preprocessing layerscope-cli)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(hide_avx512 MODULE hide_avx512.cpp)
  set_target_properties(hide_avx512 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(benchmarks hide_avx512)
endif()
