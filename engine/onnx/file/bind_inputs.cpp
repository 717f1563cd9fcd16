#include "engine/onnx/file/bind_inputs.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "engine/graph/error.h"

namespace layerscope::onnx_import {
namespace {

constexpr int64_t kFree = -1;
constexpr int64_t kClassifierSide = 224;
/// Dense networks halve their maps up to eight times and must get back to the same size.
constexpr int64_t kDenseNetworkSide = 256;

const auto& dimensions_of(const onnx::ValueInfoProto& port) { return port.type().tensor_type().shape().dim(); }

bool declares_shape(const onnx::ValueInfoProto& port) { return port.type().tensor_type().has_shape(); }

/// Exporters write a free dimension as a name, as nothing, as −1 or as 0.
Shape declared_shape(const onnx::ValueInfoProto& port) {
  if (const int rank = dimensions_of(port).size(); rank > kMaxRank) {
    refuse("its input \"", port.name(), "\" has ", rank, " axes, past the limit of ", kMaxRank);
  }
  Shape shape;
  for (const auto& dimension : dimensions_of(port)) {
    shape.push_back(dimension.dim_value() > 0 ? dimension.dim_value() : kFree);
  }
  return shape;
}

std::string as_option(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ",") + (size == kFree ? "?" : std::to_string(size));
  return text;
}

std::vector<const onnx::ValueInfoProto*> fed_inputs(const onnx::GraphProto& graph) {
  std::unordered_set<std::string> stored;
  for (const onnx::TensorProto& tensor : graph.initializer()) stored.insert(tensor.name());
  std::vector<const onnx::ValueInfoProto*> inputs;
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (stored.insert(input.name()).second) inputs.push_back(&input);
  }
  return inputs;
}

class Binder {
 public:
  Binder(const onnx::GraphProto& graph, const InputBinding& binding)
      : graph_(graph), binding_(binding), inputs_(fed_inputs(graph)) {}

  BoundInputs bind() {
    for (const auto& [name, shape] : binding_.shapes) learn_symbols(input_named(name), shape);
    for (const onnx::ValueInfoProto* input : inputs_) {
      const auto given = binding_.shapes.find(input->name());
      const ElementType type = type_of(*input);
      result_.inputs.push_back({input->name(), given != binding_.shapes.end() ? given->second : choose(*input), type});
    }
    return result_;
  }

 private:
  static ElementType type_of(const onnx::ValueInfoProto& input) {
    if (!input.type().has_tensor_type()) refuse("its input \"", input.name(), "\" is not a tensor");
    try {
      return element_type(input.type().tensor_type().elem_type());
    } catch (const Error& error) {
      refuse("its input \"", input.name(), "\": ", error.what());
    }
  }

  const onnx::ValueInfoProto& input_named(const std::string& name) const {
    std::string names;
    for (const onnx::ValueInfoProto* input : inputs_) {
      if (input->name() == name) return *input;
      names += concatenate(names.empty() ? "" : ", ", '"', input->name(), '"');
    }
    refuse("--input-shape names \"", name, "\", but the inputs are ", names);
  }

  /// A size given for a named dimension holds wherever the name occurs.
  void learn_symbols(const onnx::ValueInfoProto& input, const Shape& given) {
    const Shape declared = declared_shape(input);
    const auto allows = [](int64_t fixed, int64_t size) { return size > 0 && (fixed == kFree || fixed == size); };
    if (declares_shape(input) && !std::ranges::equal(declared, given, allows)) {
      refuse("--input-shape gives \"", input.name(), "\" the shape ", to_string(given), ", but the file has ",
             as_option(declared), " (only ? is free)");
    }
    for (int axis = 0; axis < std::ssize(declared); ++axis) {
      if (const std::string& symbol = dimensions_of(input)[axis].dim_param(); is_symbol(symbol)) {
        symbols_[symbol] = given[axis];
      }
    }
  }

  static bool is_symbol(const std::string& name) { return !name.empty() && name != "?" && name != "None"; }

  static bool names_batch(const onnx::TensorShapeProto::Dimension& dimension) {
    const std::string& name = dimension.dim_param();
    return name == "N" || name.find("atch") != std::string::npos || name.find("BATCH") != std::string::npos;
  }

  Shape choose(const onnx::ValueInfoProto& input) {
    if (!declares_shape(input)) {
      refuse("the file gives no shape for its input \"", input.name(), "\"; give one with --input-shape ", input.name(),
             "=1,3,224,224 or the like");
    }
    Shape shape = declared_shape(input);
    const auto& dimensions = dimensions_of(input);
    // The batch comes first unless another axis is named so, as in [steps, batch, features].
    const auto named = std::ranges::find_if(dimensions, names_batch);
    const int64_t batch_axis = named == dimensions.end() ? 0 : named - dimensions.begin();
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      if (shape[axis] != kFree) continue;
      const std::string& symbol = dimensions[axis].dim_param();
      if (symbols_.contains(symbol)) {
        shape[axis] = symbols_.at(symbol);
      } else if (axis == batch_axis || batch_symbols_.contains(symbol)) {
        shape[axis] = binding_.batch;
        result_.free_batch = true;
        if (is_symbol(symbol)) batch_symbols_.insert(symbol);
      }
    }
    return std::ranges::count(shape, kFree) == 0 ? shape : as_picture(input.name(), shape);
  }

  Shape as_picture(const std::string& name, const Shape& partial) {
    const auto is_channels = [&](size_t axis) { return partial[axis] == 1 || partial[axis] == 3; };
    if (partial.size() != 4 || partial[0] == kFree || (!is_channels(1) && !is_channels(3))) {
      refuse("its input \"", name, "\" has free dimensions; give their sizes with --input-shape ", name, "=",
             as_option(partial));
    }
    const auto is_scores = [](const onnx::ValueInfoProto& output) { return dimensions_of(output).size() <= 2; };
    Shape shape = partial;
    std::ranges::replace(shape, kFree,
                         std::ranges::all_of(graph_.output(), is_scores) ? kClassifierSide : kDenseNetworkSide);
    result_.notes.push_back(concatenate("The file leaves the size of \"", name, "\" free; it runs at ",
                                        to_string(shape), ". Choose another with --input-shape ", name, "=",
                                        as_option(partial), "."));
    return shape;
  }

  const onnx::GraphProto& graph_;
  const InputBinding& binding_;
  std::vector<const onnx::ValueInfoProto*> inputs_;
  std::map<std::string, int64_t> symbols_;
  std::set<std::string> batch_symbols_;
  BoundInputs result_;
};

}  // namespace

BoundInputs bind_inputs(const onnx::GraphProto& graph, const InputBinding& binding) {
  return Binder(graph, binding).bind();
}

}  // namespace layerscope::onnx_import
