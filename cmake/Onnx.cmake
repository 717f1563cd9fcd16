find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

# Debian 12's version exports its targets without a namespace.
if(NOT TARGET ONNX::onnx)
  add_library(ONNX::onnx ALIAS onnx)
  add_library(ONNX::onnx_proto ALIAS onnx_proto)
endif()
