include(${PROJECT_SOURCE_DIR}/cmake/Onnx.cmake)
find_path(LAYERSCOPE_ONNX_NODE_TESTS test_abs PATHS /usr/share/libonnx-testdata/data/node REQUIRED)
layerscope_tests(onnx layerscope_execute layerscope_export layerscope_load layerscope_onnx layerscope_platform ONNX::onnx)
target_compile_definitions(test_onnx PRIVATE LAYERSCOPE_ONNX_NODE_TESTS="${LAYERSCOPE_ONNX_NODE_TESTS}"
                                             LAYERSCOPE_ONNX_MANUAL="${PROJECT_SOURCE_DIR}/docs/onnx.md")
