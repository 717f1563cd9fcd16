# Without Qt, so that the minimal preset has it.
add_executable(test_portable networks.cpp)
target_link_libraries(test_portable PRIVATE layerscope_execute layerscope_simplify layerscope_sketch)
target_compile_options(test_portable PRIVATE -O1)
add_dependencies(test_portable layerscope_plugins)
add_test(NAME portable/networks COMMAND test_portable)

add_executable(test_portable_library library.cpp)
target_link_libraries(test_portable_library PRIVATE Layerscope::layerscope)
add_test(NAME portable/library COMMAND test_portable_library)

# Where Qt's tests are built, tests/conformance runs this suite.
if(NOT TARGET Qt6::Test)
  add_test(NAME portable/conformance COMMAND layerscope-conformance)
endif()
