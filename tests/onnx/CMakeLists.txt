find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_path(LAYERSCOPE_ONNX_NODE_TESTS test_abs PATHS /usr/share/libonnx-testdata/data/node REQUIRED)
layerscope_tests(onnx layerscope_execute layerscope_export layerscope_load layerscope_onnx layerscope_platform onnx)
target_compile_definitions(test_onnx PRIVATE LAYERSCOPE_ONNX_NODE_TESTS="${LAYERSCOPE_ONNX_NODE_TESTS}"
                                             LAYERSCOPE_ONNX_MANUAL="${PROJECT_SOURCE_DIR}/docs/onnx.md")
