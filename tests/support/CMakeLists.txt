add_library(layerscope_test_support STATIC suite.cpp)
target_include_directories(layerscope_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(layerscope_test_support PUBLIC Qt6::Test rapidcheck layerscope_graph)

layerscope_add_folders(*)
