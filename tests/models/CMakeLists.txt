find_package(Qt6 REQUIRED COMPONENTS Network)
layerscope_tests(models layerscope_arrays layerscope_describe layerscope_execute layerscope_hub layerscope_load
                 layerscope_platform layerscope_vision Qt6::Network)
set_target_properties(test_models PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
