find_package(Qt6 REQUIRED COMPONENTS Network)
layerscope_tests(vision layerscope_vision layerscope_platform layerscope_fake_camera opencv Qt6::Network)
target_compile_definitions(test_vision PRIVATE VISION_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
