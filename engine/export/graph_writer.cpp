#include "engine/export/graph_writer.h"

#include <layerscope/tensor_layout.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "engine/graph/error.h"
#include "engine/graph/operations.h"

namespace layerscope::onnx_export {
namespace {

constexpr int64_t kBaseOpset = 13;
constexpr std::string_view kQonnxPrefix = "qonnx.";
constexpr const char* kQonnxDomain = "qonnx.custom_op.general";

/// Runtimes refuse a file whose version they do not know, so it is the oldest that has the opset.
int64_t ir_version_for(int64_t opset) {
  const std::map<int64_t, int64_t> versions{{13, 7}, {17, 8}, {19, 9}, {21, 10}, {25, 13}};
  return versions.at(opset);
}

int64_t opset_for(ElementType type) {
  if (type == ElementType::Int2) return 25;
  return type == ElementType::Int4 || type == ElementType::Int16 ? 21 : kBaseOpset;
}

uint32_t stored_bits(float value, ElementType type) {
  if (type == ElementType::Float32) return std::bit_cast<uint32_t>(value);
  if (type == ElementType::Float16) return kit::float_to_f16(value);
  if (type == ElementType::BFloat16) return kit::float_to_bf16(value);
  return static_cast<uint32_t>(static_cast<int32_t>(value));
}

/// The first element is in the lowest bits.
std::string packed(std::span<const float> values, ElementType type) {
  const int bits = onnx_import::traits_of(type).bits;
  std::string bytes((values.size() * bits + 7) / 8, '\0');
  for (size_t index = 0; index < values.size(); ++index) {
    const uint32_t word = stored_bits(values[index], type);
    char* first = &bytes[index * bits / 8];
    if (bits >= 8) {
      std::memcpy(first, &word, bits / 8);
    } else {
      *first = static_cast<char>(*first | (word & ((1U << bits) - 1)) << index * bits % 8);
    }
  }
  return bytes;
}

void set_attribute(onnx::AttributeProto& proto, const AttributeValue& value) {
  using Proto = onnx::AttributeProto;
  constexpr std::array kTypes{Proto::INT, Proto::FLOAT, Proto::STRING, Proto::INTS, Proto::FLOATS, Proto::STRINGS};
  proto.set_type(kTypes.at(value.index()));
  std::visit(Overloaded{[&](int64_t number) { proto.set_i(number); }, [&](float number) { proto.set_f(number); },
                        [&](const std::string& text) { proto.set_s(text); },
                        [&](const Integers& list) { proto.mutable_ints()->Add(list.begin(), list.end()); },
                        [&](const std::vector<float>& list) { proto.mutable_floats()->Add(list.begin(), list.end()); },
                        [&](const std::vector<std::string>& list) {
                          for (const std::string& text : list) proto.add_strings(text);
                        }},
             value);
}

void describe_port(onnx::ValueInfoProto& port, const Name& name, const Shape& shape, ElementType type) {
  port.set_name(name);
  onnx::TypeProto::Tensor& tensor = *port.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int32_t>(type));
  onnx::TensorShapeProto& dimensions = *tensor.mutable_shape();
  for (const int64_t size : shape) dimensions.add_dim()->set_dim_value(size);
}

template <typename List, typename Predicate>
void keep_if(List& list, Predicate is_kept) {
  const auto end = std::stable_partition(list.pointer_begin(), list.pointer_end(),
                                         [&](const auto* entry) { return is_kept(*entry); });
  const auto kept = static_cast<int>(end - list.pointer_begin());
  list.DeleteSubrange(kept, list.size() - kept);
}

void drop_unneeded(onnx::GraphProto& graph) {
  std::unordered_set<Name> needed;
  for (const onnx::ValueInfoProto& output : graph.output()) needed.insert(output.name());
  const auto is_needed = [&](const onnx::NodeProto& node) {
    return std::any_of(node.output().begin(), node.output().end(), [&](const Name& x) { return needed.contains(x); });
  };
  for (auto node = graph.node().rbegin(); node != graph.node().rend(); ++node) {
    if (is_needed(*node)) needed.insert(node->input().begin(), node->input().end());
  }
  keep_if(*graph.mutable_node(), is_needed);
  keep_if(*graph.mutable_initializer(), [&](const onnx::TensorProto& x) { return needed.contains(x.name()); });
}

}  // namespace

struct GraphWriter::State {
  class NameSpace {
   public:
    Name unique(const std::string& wanted) {
      Name name = wanted;
      while (!counts_.try_emplace(name, 1).second) name = concatenate(wanted, '_', ++counts_[wanted]);
      return name;
    }

   private:
    std::unordered_map<Name, int> counts_;
  };

  onnx::TensorProto& add_tensor(const Shape& shape, ElementType type) {
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(tensors.unique(layer + "/constant"));
    tensor.set_data_type(static_cast<int32_t>(type));
    tensor.mutable_dims()->Add(shape.begin(), shape.end());
    return tensor;
  }

  onnx::NodeProto& last_node() { return *graph.mutable_node()->rbegin(); }

  onnx::ModelProto file;
  onnx::GraphProto& graph = *file.mutable_graph();
  // ONNX keeps these apart, so a layer may have the name of a port.
  NameSpace tensors;
  NameSpace nodes;
  std::string layer;
  int64_t opset = kBaseOpset;
  std::set<std::string> domains;  ///< other than ONNX's own
};

GraphWriter::GraphWriter() : state_(std::make_unique<State>()) {}

GraphWriter::~GraphWriter() = default;

Name GraphWriter::declare_input(const std::string& name, const Shape& shape, ElementType type) {
  Name given = state_->tensors.unique(name);
  describe_port(*state_->graph.add_input(), given, shape, type);
  return given;
}

Name GraphWriter::declare_output(const std::string& name, const Shape& shape, ElementType type) {
  Name given = state_->tensors.unique(name);
  describe_port(*state_->graph.add_output(), given, shape, type);
  return given;
}

void GraphWriter::set_output(const Name& output, const Name& tensor) {
  node("Identity", {tensor});
  state_->last_node().set_output(0, output);
}

void GraphWriter::begin_layer(const std::string& name) { state_->layer = name; }

Name GraphWriter::node(const std::string& type, const std::vector<Name>& inputs, const Attributes& attributes) {
  onnx::NodeProto& added = *state_->graph.add_node();
  const size_t dot = type.rfind('.');
  added.set_op_type(type.substr(dot + 1));
  if (dot != std::string::npos) {
    added.set_domain(type.starts_with(kQonnxPrefix) ? kQonnxDomain : type.substr(0, dot));
    state_->domains.insert(added.domain());
  }
  added.set_name(state_->nodes.unique(state_->layer + '/' + added.op_type()));
  for (const Name& input : inputs) added.add_input(input);
  for (const auto& [key, value] : attributes) {
    onnx::AttributeProto& attribute = *added.add_attribute();
    attribute.set_name(key);
    set_attribute(attribute, value);
  }
  return add_output();
}

Name GraphWriter::main_node(const std::string& type, const std::vector<Name>& inputs, const Attributes& attributes) {
  Name output = node(type, inputs, attributes);
  state_->last_node().set_name(state_->nodes.unique(state_->layer));
  return output;
}

Name GraphWriter::add_output() {
  onnx::NodeProto& last = state_->last_node();
  last.add_output(state_->tensors.unique(concatenate(last.name(), ':', last.output_size())));
  return *last.output().rbegin();
}

void GraphWriter::describe_last_node(std::string_view text) { state_->last_node().set_doc_string(std::string(text)); }

Name GraphWriter::constant(const Shape& shape, std::span<const float> values, ElementType type) {
  require_opset(opset_for(type));
  onnx::TensorProto& tensor = state_->add_tensor(shape, type);
  tensor.set_raw_data(packed(values, type));
  return tensor.name();
}

Name GraphWriter::list(const Integers& values) {
  onnx::TensorProto& tensor = state_->add_tensor({std::ssize(values)}, ElementType::Int64);
  tensor.mutable_int64_data()->Add(values.begin(), values.end());
  return tensor.name();
}

void GraphWriter::require_opset(int64_t opset) { state_->opset = std::max(state_->opset, opset); }

int64_t GraphWriter::opset() const { return state_->opset; }

std::string GraphWriter::finish(const std::string& graph_name, const onnx_metadata::Entries& metadata) {
  // Reductions take their axes as an input from opset 18 on; sums do from 13.
  for (onnx::NodeProto& reduction : *state_->graph.mutable_node()) {
    if (!reduction.domain().empty()) continue;
    if (!reduction.op_type().starts_with("Reduce") || (opset() < 18 && reduction.op_type() != "ReduceSum")) continue;
    reduction.add_input(list({reduction.attribute(0).ints().begin(), reduction.attribute(0).ints().end()}));
    reduction.clear_attribute();
  }
  drop_unneeded(state_->graph);
  state_->graph.set_name(graph_name);

  onnx::ModelProto& file = state_->file;
  file.set_ir_version(ir_version_for(opset()));
  file.set_producer_name("Layerscope");
  file.add_opset_import()->set_version(opset());
  for (const std::string& domain : state_->domains) {
    onnx::OperatorSetIdProto& set = *file.add_opset_import();
    set.set_domain(domain);
    set.set_version(1);
  }
  for (const auto& [key, value] : metadata) {
    onnx::StringStringEntryProto& entry = *file.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  if (file.ByteSizeLong() > INT32_MAX) refuse("the file would be past ONNX's limit of 2 GiB");
  return file.SerializeAsString();
}

}  // namespace layerscope::onnx_export
