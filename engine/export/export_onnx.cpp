#include "engine/export/export_onnx.h"

#include <algorithm>
#include <array>

#include "engine/export/layer_context.h"
#include "engine/graph/error.h"
#include "engine/plan/lowering.h"
#include "engine/platform/files.h"

namespace layerscope {
namespace onnx_export {
namespace {

ElementType element_type_of(DataType type) {
  using enum ElementType;
  constexpr std::array kTypes{Float32, Float64, Float16, BFloat16, Int8,   Int16, Int32,
                              Int64,   UInt8,   UInt16,  UInt32,   UInt64, Bool};
  return kTypes.at(static_cast<size_t>(type));
}

bool has_signs(const LoweredGraph& lowered) {
  const auto stores_signs = [](const StoredTensor& tensor) { return tensor.format.encoding == Encoding::Sign; };
  const auto multiplies_by_signs = [](const Node& node) {
    return std::ranges::any_of(node.operation->products,
                               [](const ProductTerms& terms) { return terms.weights.encoding == LS_WEIGHTS_SIGN; });
  };
  return std::ranges::any_of(lowered.tensors, stores_signs) || std::ranges::any_of(lowered.nodes, multiplies_by_signs);
}

/// The tensor as Rounding::constant takes it.
Tensor stored_constant(const Tensor& constant, const StoredTensor& as) {
  Tensor stored{as.shape, constant.values};
  if (!as.format.has_codes()) return stored;
  const int64_t stride = element_count(std::span(as.shape).subspan(as.format.axis + 1));
  for (int64_t index = 0; index < std::ssize(stored.values); ++index) {
    float& value = stored.values[index];
    value = static_cast<float>(as.format.code_of(value, index / stride % as.shape[as.format.axis]));
  }
  return stored;
}

/// Writes each node of the lowered graph, followed by the rounding to its result's format.
class ModelWriter {
 public:
  ModelWriter(const Graph& graph, const LoweredGraph& lowered, GraphWriter& file, OnnxDialect dialect)
      : graph_(graph), lowered_(lowered), file_(file), rounding_(file, dialect), tensors_(lowered.tensors.size()) {}

  void write() {
    std::vector<Port> inputs = graph_.inputs;
    std::vector<Port> outputs = graph_.outputs;
    for (size_t index = 0; index < graph_.states.size(); ++index) {
      inputs.push_back({concatenate("state", index), graph_.states[index].previous});
      outputs.push_back({concatenate("next_state", index), graph_.states[index].next});
      file_.note("Carried states are extra inputs and outputs: feed each next_state back as its state, from zeros on.");
    }
    for (Port& port : inputs) {
      port.name = file_.declare_input(port.name, graph_.shape(port.value), element_type_of(port.type));
    }
    for (Port& port : outputs) {
      port.name = file_.declare_output(port.name, graph_.shape(port.value), element_type_of(port.type));
    }
    for (const Port& port : inputs) read_input(port);
    for (const Node& node : lowered_.nodes) write_node(node);
    for (const Port& port : outputs) write_output(port);
  }

 private:
  void read_input(const Port& port) {
    file_.begin_layer(port.name);
    const Name real = port.type == DataType::Float32 ? port.name : file_.cast(port.name, ElementType::Float32);
    tensors_[port.value].real = graph_.shape(port.value).empty() ? file_.reshape(real, {1}) : real;
  }

  void write_output(const Port& port) {
    file_.begin_layer(port.name);
    Name result = input(port.value).real;
    if (graph_.shape(port.value).empty()) result = file_.reshape(result, {});
    file_.set_output(port.name,
                     port.type == DataType::Float32 ? result : file_.cast(result, element_type_of(port.type)));
  }

  Input input(int tensor) {
    const StoredTensor& stored = lowered_.tensors[tensor];
    if (const Tensor* constant = lowered_.constants[tensor]; constant != nullptr && tensors_[tensor].real.empty()) {
      tensors_[tensor].real = rounding_.constant(stored_constant(*constant, stored), stored.format);
    }
    return {tensors_[tensor], stored.shape, stored.format.bits};
  }

  void write_node(const Node& node) {
    const Layer& layer = graph_.layers[std::min<size_t>(node.layer, graph_.layers.size() - 1)];
    file_.begin_layer(node.is_conversion ? layer.name + "/input" : layer.name);
    try {
      LayerContext context{file_, rounding_, *node.operation, {}, lowered_.tensors[node.outputs[0]].shape};
      for (const int tensor : node.inputs) context.inputs.push_back(input(tensor));
      const std::vector<Name> results =
          node.is_conversion ? std::vector{write_conversion(context)} : write_operation(context, layer.operation);
      for (size_t index = 0; index < results.size(); ++index) {
        const StoredTensor& stored = lowered_.tensors[node.outputs[index]];
        tensors_[node.outputs[index]] = rounding_.round(results[index], stored.shape.size(), stored.format,
                                                        node.operation->layer.operation == LS_CONVERT);
      }
    } catch (const Error& error) {
      refuse("layer \"", layer.name, "\": ", error.what());
    }
  }

  static Name write_conversion(const LayerContext& context) {
    const ls_layer& step = context.lowered.layer;
    if (step.operation == LS_RESHAPE) return context.graph.reshape(context.x(), context.output_shape);
    if (step.operation == LS_CONVERT) return context.x();
    const ls_activation& snap = step.as.activate;
    return write_activation(context.graph, context.x(), {Activation::Kind::Snap, snap.alpha, snap.beta});
  }

  static std::vector<Name> write_operation(const LayerContext& context, const Operation& operation) {
    return std::visit(Overloaded{[&](const op::Recurrent& cell) { return write_recurrent(context, cell); },
                                 [&](const op::Custom& custom) { return write_custom(context, custom); },
                                 [&](const auto& other) { return std::vector{write_layer(context, other)}; }},
                      operation);
  }

  const Graph& graph_;
  const LoweredGraph& lowered_;
  GraphWriter& file_;
  Rounding rounding_;
  std::vector<Rounded> tensors_;
};

}  // namespace
}  // namespace onnx_export

ExportSummary export_onnx(const Model& model, const Recipe& recipe, const std::filesystem::path& path,
                          std::optional<OnnxDialect> dialect) {
  OperationCache operations;
  const LoweredGraph lowered = lower(model.graph, recipe, assign_formats(model.graph, recipe), operations);
  if (!dialect) dialect = onnx_export::has_signs(lowered) ? OnnxDialect::Qonnx : OnnxDialect::Standard;

  onnx_export::GraphWriter file;
  std::string bytes;
  try {
    onnx_export::ModelWriter(model.graph, lowered, file, *dialect).write();
    bytes = file.finish(model.name, onnx_metadata::describe(model));
  } catch (const Error& error) {
    refuse("Cannot export ", model.name, " to ", to_string(*dialect), ": ", error.what());
  }
  write_file(path, bytes);
  return {*dialect, file.opset(), std::ssize(bytes), {file.notes().begin(), file.notes().end()}};
}

std::string to_string(OnnxDialect dialect) { return dialect == OnnxDialect::Qonnx ? "QONNX" : "ONNX"; }

}  // namespace layerscope
