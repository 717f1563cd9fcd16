# A program of its own, since it replaces malloc().
layerscope_tests(allocation layerscope_workflow)
