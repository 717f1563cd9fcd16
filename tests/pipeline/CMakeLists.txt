layerscope_tests(pipeline layerscope_execute layerscope_export layerscope_load layerscope_platform
                 layerscope_stepped layerscope_random_targets)
