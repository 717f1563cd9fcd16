#include "engine/onnx/file/node_order.h"

#include <queue>
#include <unordered_map>

#include "engine/onnx/file/damaged_file.h"

namespace layerscope::onnx_import {
namespace {

using Writers = std::unordered_map<std::string, int>;

/// Its inputs, and whatever its subgraphs read.
void collect_reads(const onnx::NodeProto& node, std::vector<std::string>& names) {
  names.insert(names.end(), node.input().begin(), node.input().end());
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    for (const onnx::NodeProto& inner : attribute.g().node()) collect_reads(inner, names);
    for (const onnx::ValueInfoProto& output : attribute.g().output()) names.push_back(output.name());
  }
}

Writers writers_of(const NodeList& nodes) {
  Writers writers;
  for (int index = 0; index < nodes.size(); ++index) {
    for (const std::string& output : nodes[index].output()) {
      if (!output.empty() && !writers.emplace(output, index).second) {
        throw DamagedFile("two nodes write the tensor \"", output, "\"");
      }
    }
  }
  return writers;
}

/// The edges among the nodes that the outputs need.
struct Dependencies {
  std::vector<bool> needed;
  std::vector<int> waiting_for;
  std::vector<std::vector<int>> readers;
};

Dependencies trace_back(const NodeList& nodes, const std::vector<std::string>& outputs,
                        std::unordered_map<std::string, int>& read_counts) {
  const Writers writers = writers_of(nodes);
  Dependencies edges{std::vector<bool>(nodes.size()), std::vector<int>(nodes.size()),
                     std::vector<std::vector<int>>(nodes.size())};
  std::vector<int> pending;
  const auto writer_of = [&](const std::string& name) {
    ++read_counts[name];
    const auto found = writers.find(name);
    if (found == writers.end()) return -1;
    if (!edges.needed[found->second]) pending.push_back(found->second);
    edges.needed[found->second] = true;
    return found->second;
  };
  for (const std::string& output : outputs) writer_of(output);
  while (!pending.empty()) {
    const int reader = pending.back();
    pending.pop_back();
    std::vector<std::string> reads;
    collect_reads(nodes[reader], reads);
    for (const std::string& name : reads) {
      const int writer = writer_of(name);
      if (writer < 0) continue;
      edges.readers[writer].push_back(reader);
      ++edges.waiting_for[reader];
    }
  }
  return edges;
}

}  // namespace

NodeOrder order_nodes(const NodeList& nodes, const std::vector<std::string>& outputs) {
  NodeOrder order;
  Dependencies edges = trace_back(nodes, outputs, order.reads);
  order.reads.erase("");
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int index = 0; index < nodes.size(); ++index) {
    if (edges.needed[index] && edges.waiting_for[index] == 0) ready.push(index);
  }
  while (!ready.empty()) {
    order.nodes.push_back(ready.top());
    ready.pop();
    for (const int reader : edges.readers[order.nodes.back()]) {
      if (--edges.waiting_for[reader] == 0) ready.push(reader);
    }
  }
  for (int index = 0; index < nodes.size(); ++index) {
    if (edges.waiting_for[index] > 0) {
      throw DamagedFile("the ", nodes[index].op_type(), " node \"", nodes[index].name(), "\" depends on a cycle");
    }
  }
  return order;
}

}  // namespace layerscope::onnx_import
