#pragma once

#include <onnx/onnx_pb.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace layerscope::onnx_import {

using NodeList = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

struct NodeOrder {
  std::vector<int> nodes;  ///< those that the outputs need, each after its inputs and otherwise in the file's order
  std::unordered_map<std::string, int> reads;  ///< by those nodes, their subgraphs and the outputs, of each used tensor
};

/// Refuses a cycle, and a tensor that two nodes write.
NodeOrder order_nodes(const NodeList& nodes, const std::vector<std::string>& outputs);

}  // namespace layerscope::onnx_import
