# A program of its own, since it replaces malloc().
layerscope_tests(allocation layerscope_workflow)
target_compile_definitions(test_allocation PRIVATE $<$<CONFIG:Sanitize>:LAYERSCOPE_SANITIZED>)
