# Long or timed, so not among the tests: ./run check window and ./run check soak build and run it.
add_executable(window_checks EXCLUDE_FROM_ALL checks.cpp speed.cpp large_graph.cpp soak.cpp)
target_compile_options(window_checks PRIVATE -O0)
target_link_libraries(window_checks PRIVATE layerscope_window_support layerscope_fake_camera)
add_dependencies(window_checks layerscope_plugins)
