#include "engine/onnx/file/translate.h"

#include <google/protobuf/unknown_field_set.h>

#include <unordered_map>
#include <unordered_set>

#include "engine/onnx/compose/builder.h"
#include "engine/onnx/compose/work_limit.h"
#include "engine/onnx/file/damaged_file.h"
#include "engine/onnx/file/node_order.h"
#include "engine/onnx/file/parse_model.h"
#include "engine/onnx/file/read_tensor.h"
#include "engine/onnx/lower/operators.h"
#include "engine/onnx/metadata.h"

namespace layerscope::onnx_import {
namespace {

constexpr int64_t kOldestOpset = 7;
constexpr int64_t kNewestKnownOpset = 26;
constexpr int kMaxNesting = 32;
constexpr size_t kMostListedNames = 20;

using AttributeProtos = std::map<std::string, const onnx::AttributeProto*>;

/// Nothing stands for a tensor that comes from an unsupported node.
using MaybeOperands = std::vector<std::optional<Operand>>;

/// The tensors of the graph, of a branch of an If, or of one call of a function.
struct Scope {
  const Scope* outer = nullptr;
  int depth = 0;
  std::string prefix;         ///< of its nodes' names
  AttributeProtos arguments;  ///< of the call
  std::unordered_set<std::string> omitted_inputs;
  std::unordered_map<std::string, const onnx::TensorProto*> stored;
  std::unordered_map<std::string, std::optional<Operand>> tensors;
};

int64_t opset_of(const onnx::ModelProto& file) {
  for (const onnx::OperatorSetIdProto& set : file.opset_import()) {
    if (!operator_name(set.domain(), "").empty()) continue;
    if (set.version() < kOldestOpset) {
      refuse("it uses opset ", set.version(), ", and the oldest supported is ", kOldestOpset,
             "; onnx.version_converter can update it");
    }
    return set.version();
  }
  return kNewestKnownOpset;
}

class Translator {
 public:
  Translator(onnx::ModelProto& file, const std::filesystem::path& path)
      : file_(file), path_(path), opset_(opset_of(file)) {
    for (const onnx::FunctionProto& function : file.functions()) {
      functions_.emplace(operator_name(function.domain(), function.name()), &function);
    }
    if (opset_ > kNewestKnownOpset) {
      builder_.note(
          concatenate("The file's opset ", opset_, " is read by the rules of opset ", kNewestKnownOpset, "."));
    }
  }

  Model run(const std::vector<BoundInput>& inputs) {
    Scope scope;
    for (const BoundInput& input : inputs)
      scope.tensors[input.name] = builder_.add_input(input.name, input.shape, input.type);
    const MaybeOperands outputs = run_graph(file_.graph(), scope);
    if (!unsupported_.empty()) refuse(unsupported_message());
    for (int index = 0; index < std::ssize(outputs); ++index) {
      const std::string& name = file_.graph().output(index).name();
      const std::optional<Operand>& output = outputs[index];
      if (!output || output->size() == 0) refuse("its output \"", name, "\" is empty");
      builder_.add_output(name, *output);
    }
    return {.graph = builder_.finish(), .notes = {builder_.notes().begin(), builder_.notes().end()}};
  }

 private:
  MaybeOperands run_graph(const onnx::GraphProto& graph, Scope& scope) {
    if (graph.sparse_initializer_size() > 0) throw DamagedFile("sparse initializers are not supported");
    for (const onnx::TensorProto& tensor : graph.initializer()) scope.stored[tensor.name()] = &tensor;
    std::vector<std::string> outputs;
    for (const onnx::ValueInfoProto& output : graph.output()) outputs.push_back(output.name());
    return run_nodes(graph.node(), outputs, scope);
  }

  MaybeOperands run_nodes(const NodeList& nodes, const std::vector<std::string>& outputs, Scope& scope) {
    if (scope.depth > kMaxNesting) throw DamagedFile("its graphs nest past the limit of ", kMaxNesting, " levels");
    // Functions that call functions multiply their nodes.
    node_count_ += nodes.size();
    if (node_count_ > kMaxNodes) throw DamagedFile("it is past the limit of ", kMaxNodes, " nodes");
    const NodeOrder order = order_nodes(nodes, outputs);
    if (scope.depth == 0) count_initializer_reads(order);
    for (const int index : order.nodes) {
      const onnx::NodeProto& node = nodes[index];
      const std::string name = node.name().empty() ? concatenate(node.op_type(), '_', index) : node.name();
      MaybeOperands results = try_node(node, scope.prefix + name, order, scope);
      results.resize(node.output_size());
      for (int output = 0; output < node.output_size(); ++output) scope.tensors[node.output(output)] = results[output];
    }
    MaybeOperands results;
    for (const std::string& output : outputs) results.push_back(find(output, scope));
    return results;
  }

  /// A refusal is listed, and the walk goes on to find the others.
  MaybeOperands try_node(const onnx::NodeProto& proto, const std::string& name, const NodeOrder& order, Scope& scope) {
    const std::string type = operator_name(proto.domain(), proto.op_type());
    try {
      if (type == "If") return run_branch(proto, name, scope);
      if (operators().contains(type)) return lower(operators().at(type), proto, name, order, scope);
      if (!functions_.contains(type)) return lower(custom_lowering(type), proto, name, order, scope);
      if (functions_.count(type) > 1) refuse("overloaded functions are not supported");
      return call(*functions_.find(type)->second, proto, name, scope);
    } catch (const DamagedFile&) {
      throw;
    } catch (const WorkLimit::Exceeded&) {
      throw;
    } catch (const Error& error) {
      unsupported_[{type, error.what()}].push_back(name);
      return {};
    }
  }

  MaybeOperands lower(const Lowering& lowering, const onnx::NodeProto& proto, const std::string& name,
                      const NodeOrder& order, const Scope& scope) {
    Node node{.opset = opset_};
    for (const std::string& input : proto.input()) {
      const bool omitted = is_omitted(input, scope);
      node.inputs.push_back(omitted ? std::nullopt : find(input, scope));
      if (!omitted && !node.inputs.back()) return {};
    }
    for (const auto& [key, attribute] : attributes_of(proto, scope)) node.attributes[key] = read_attribute(*attribute);
    for (const std::string& output : proto.output()) node.used_outputs.push_back(order.reads.contains(output));

    std::vector<Operand> results = lowering(node).operands;
    for (size_t index = results.size(); index < node.used_outputs.size(); ++index) {
      if (node.used_outputs[index]) refuse("its output ", index + 1, " is not supported");
    }
    if (proto.doc_string() == onnx_metadata::kSeparateConversion) builder_.keep_conversions_separate();
    builder_.finish_node(name, results);
    return {results.begin(), results.end()};
  }

  /// Exporters branch on shapes, which are constants here.
  MaybeOperands run_branch(const onnx::NodeProto& proto, const std::string& name, const Scope& scope) {
    if (proto.input_size() != 1) refuse("it needs one condition");
    const std::optional<Operand> condition = find(proto.input(0), scope);
    if (!condition) return {};
    const Node node{.inputs = {condition}};
    const std::string taken = node.single(0, "condition").is_all(0) ? "else_branch" : "then_branch";
    const AttributeProtos branches = attributes_of(proto, scope);
    if (!branches.contains(taken)) refuse("it lacks its ", taken);
    Scope inner{&scope, scope.depth + 1, name + "/", scope.arguments, scope.omitted_inputs};
    return all_outputs(proto, run_graph(branches.at(taken)->g(), inner));
  }

  MaybeOperands call(const onnx::FunctionProto& function, const onnx::NodeProto& proto, const std::string& name,
                     const Scope& scope) {
    Scope inner{nullptr, scope.depth + 1, name + "/", attributes_of(proto, scope)};
    const std::vector<onnx::AttributeProto> defaults = default_arguments(function);
    for (const onnx::AttributeProto& fallback : defaults) inner.arguments.emplace(fallback.name(), &fallback);
    for (int index = 0; index < function.input_size(); ++index) {
      if (index >= proto.input_size() || is_omitted(proto.input(index), scope)) {
        inner.omitted_inputs.insert(function.input(index));
      } else {
        inner.tensors[function.input(index)] = find(proto.input(index), scope);
      }
    }
    return all_outputs(proto, run_nodes(function.node(), {function.output().begin(), function.output().end()}, inner));
  }

  static MaybeOperands all_outputs(const onnx::NodeProto& proto, MaybeOperands results) {
    if (std::ssize(results) < proto.output_size()) refuse("it has more outputs than its body");
    return results;
  }

  /// FunctionProto.attribute_proto is newer than the protobuf classes, so it is read by its field number.
  static std::vector<onnx::AttributeProto> default_arguments(const onnx::FunctionProto& function) {
    constexpr int kAttributeProtoField = 11;
    google::protobuf::UnknownFieldSet fields;
    fields.ParseFromString(function.SerializeAsString());
    std::vector<onnx::AttributeProto> defaults;
    for (int index = 0; index < fields.field_count(); ++index) {
      const google::protobuf::UnknownField& field = fields.field(index);
      if (field.number() == kAttributeProtoField && field.type() == field.TYPE_LENGTH_DELIMITED) {
        defaults.emplace_back().ParseFromString(field.length_delimited());
      }
    }
    return defaults;
  }

  static bool is_omitted(const std::string& input, const Scope& scope) {
    return input.empty() || scope.omitted_inputs.contains(input);
  }

  /// Inside a function, an attribute may refer to an argument of the call.
  static AttributeProtos attributes_of(const onnx::NodeProto& node, const Scope& scope) {
    AttributeProtos attributes;
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.ref_attr_name().empty()) {
        attributes[attribute.name()] = &attribute;
      } else if (scope.arguments.contains(attribute.ref_attr_name())) {
        attributes[attribute.name()] = scope.arguments.at(attribute.ref_attr_name());
      }
    }
    return attributes;
  }

  /// Some writers leave out a single value that is 0 or empty, so the declared type counts too.
  Attribute read_attribute(const onnx::AttributeProto& proto) {
    Attribute attribute{{proto.ints().begin(), proto.ints().end()},
                        {proto.floats().begin(), proto.floats().end()},
                        {proto.strings().begin(), proto.strings().end()}};
    if (proto.has_i() || proto.type() == onnx::AttributeProto::INT) attribute.integers = {proto.i()};
    if (proto.has_f() || proto.type() == onnx::AttributeProto::FLOAT) attribute.reals = {proto.f()};
    if (proto.has_s() || proto.type() == onnx::AttributeProto::STRING) attribute.strings = {proto.s()};
    if (attribute.reals.empty()) attribute.reals.assign(attribute.integers.begin(), attribute.integers.end());
    if (proto.has_t()) attribute.tensor = read_stored(proto.t());
    return attribute;
  }

  void count_initializer_reads(const NodeOrder& order) {
    for (onnx::TensorProto& tensor : *file_.mutable_graph()->mutable_initializer()) {
      const auto reads = order.reads.find(tensor.name());
      if (reads != order.reads.end()) initializers_[&tensor] = {&tensor, reads->second};
    }
  }

  Operand read_stored(const onnx::TensorProto& tensor) {
    Operand constant = read_tensor(tensor, path_);
    const auto initializer = initializers_.find(&tensor);
    if (initializer != initializers_.end() && --initializer->second.reads_left == 0) {
      *initializer->second.tensor = {};
    }
    if (tensors_read_.insert(&tensor).second) work_limit_.allow_for_stored(constant.size());
    WorkLimit::spend(constant.size());
    return constant;
  }

  /// Stored tensors are decoded for each use and not kept, so weights are in memory only where layers hold them.
  std::optional<Operand> find(const std::string& name, const Scope& scope) {
    std::optional<Operand> operand;
    if (scope.tensors.contains(name)) {
      operand = scope.tensors.at(name);
    } else if (scope.stored.contains(name)) {
      operand = read_stored(*scope.stored.at(name));
    } else if (scope.outer != nullptr) {
      operand = find(name, *scope.outer);
    } else {
      throw DamagedFile("nothing in it gives the tensor \"", name, "\"");
    }
    if (operand) operand->builder = &builder_;
    return operand;
  }

  std::string unsupported_message() const {
    std::string message = "these nodes cannot run:";
    for (const auto& [problem, names] : unsupported_) {
      message += "\n  " + problem.first;
      for (size_t index = 0; index < std::min(names.size(), kMostListedNames); ++index) {
        message += concatenate(index == 0 ? " \"" : ", \"", names[index], '"');
      }
      if (names.size() > kMostListedNames) message += concatenate(" and ", names.size() - kMostListedNames, " more");
      message += ": " + problem.second;
    }
    return message;
  }

  onnx::ModelProto& file_;
  const std::filesystem::path& path_;
  int64_t opset_;
  std::multimap<std::string, const onnx::FunctionProto*> functions_;
  struct Initializer {
    onnx::TensorProto* tensor;
    int reads_left;
  };
  std::unordered_map<const onnx::TensorProto*, Initializer> initializers_;  ///< of the main graph
  Builder builder_;
  WorkLimit work_limit_;
  std::unordered_set<const onnx::TensorProto*> tensors_read_;
  int64_t node_count_ = 0;
  /// Node names, by operator and reason.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> unsupported_;
};

}  // namespace

Model translate(onnx::ModelProto& file, const std::filesystem::path& path, const std::vector<BoundInput>& inputs) {
  return Translator(file, path).run(inputs);
}

}  // namespace layerscope::onnx_import
