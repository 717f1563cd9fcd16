#include "engine/plan/plan_summary.h"

#include "engine/graph/cost.h"
#include "engine/graph/error.h"
#include "engine/plan/program.h"
#include "engine/quantize/precision_used.h"
#include "engine/runtime/device.h"

namespace layerscope {
namespace {

PlannedLayer planned_layer(const Layer& layer, const LayerFormats& formats, const Format& output,
                           int64_t output_bytes) {
  PlannedLayer planned{precision_used(layer, formats.precision, formats.inputs[0].format, output),
                       formats.inputs[0].format, output};
  planned.output_bytes = output_bytes;
  const NumberType& weights = planned.precision.weights;
  const NumberType& activations = planned.precision.activations;
  // Integers on one side only are rounded, then multiplied as floats.
  planned.emulated =
      weights.is_emulated() || activations.is_emulated() || weights.has_codes() != activations.has_codes();
  return planned;
}

bool multiplies_floats(const ls_layer& layer) {
  if (layer.operation == LS_CONVOLUTION) return layer.as.convolution.product.multiplier == nullptr;
  if (layer.operation == LS_DENSE) return layer.as.dense.product.multiplier == nullptr;
  return layer.operation == LS_RECURRENT && layer.as.recurrent.input.multiplier == nullptr;
}

std::string precision_label(Precision precision) {
  precision.weight_fraction_bits = precision.activation_fraction_bits = precision.output_shift = std::nullopt;
  precision.headroom.reset();
  return to_string(precision);
}

std::string reader_name(const Graph& graph, int layer) {
  return layer < std::ssize(graph.layers) ? graph.layers[layer].name : "output";
}

Step transfer_step(const Call& call, const Plan& plan) {
  const Transfer& transfer = *call.transfer;
  const char* verb = transfer.direction == LS_UPLOAD ? "upload" : "download";
  return {.name = concatenate(verb, " for ", reader_name(plan.model->graph, transfer.next_layer)),
          .next_layer = transfer.next_layer,
          .kernel = concatenate(transfer.device.label(), ' ', verb),
          .precision = to_string(plan.program->tensors[call.tensors[0]].stored.format)};
}

std::string device_names(const Program& program) {
  std::vector<Plugin> named;
  std::string names;
  for (const Call& call : program.calls) {
    const Plugin* device = call.device();
    if (device == nullptr || std::ranges::count(named, *device) > 0) continue;
    named.push_back(*device);
    names += (names.empty() ? "" : ", ") + devices_of(*device).at(device->device()).name;
  }
  return names;
}

void name_conversion(const Plan& plan, const Node& node, Step& step) {
  const Graph& graph = plan.model->graph;
  const Format& from = plan.program->tensors[node.inputs[0]].stored.format;
  const Format& to = plan.program->tensors[node.outputs[0]].stored.format;
  const bool emulates = node.operation->layer.operation == LS_ACTIVATE;
  const std::string target = emulates ? to_string(plan.layers[node.layer].precision.activations) : to_string(to);
  const bool reorders = from == to && !emulates;
  step.next_layer = node.layer;
  step.name = concatenate(reorders ? "reorder for " : "convert for ", reader_name(graph, node.layer));
  step.precision = reorders ? target : concatenate(to_string(from), " → ", target);
}

Step step_of(const Call& call, Plan& plan) {
  const Graph& graph = plan.model->graph;
  Step step{.kernel = call.kernel->name(), .resident_bytes = call.kernel->info().resident_bytes};
  std::string last_precision;
  for (const Node& node : call.nodes) {
    if (node.is_conversion) continue;
    PlannedLayer& planned = plan.layers[node.layer];
    planned.step = static_cast<int>(plan.steps.size());
    planned.weight_bytes = node.operation->weight_bytes;
    planned.emulated = planned.emulated || call.kernel->info().emulated != 0 ||
                       (planned.precision.weights.has_codes() && multiplies_floats(node.operation->layer));

    const char* separator = step.layers.empty() ? "" : " + ";
    const std::string precision = precision_label(planned.precision);
    if (precision != last_precision) step.precision += separator + precision;
    last_precision = precision;
    step.name += separator + graph.layers[node.layer].name;
    step.macs += cost_of(graph, graph.layers[node.layer]).macs;
    step.layers.push_back(node.layer);
  }
  if (step.layers.empty()) {
    name_conversion(plan, call.nodes[0], step);
  } else {
    step.next_layer = step.layers[0];
  }
  return step;
}

}  // namespace

void summarise_program(const EdgeFormats& formats, Plan& plan) {
  const Graph& graph = plan.model->graph;
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const ValueId output = graph.layers[index].outputs[0];
    plan.layers.push_back(planned_layer(graph.layers[index], formats.layers[index], formats.stored[output],
                                        plan.program->tensors[output].stored.bytes()));
  }
  for (const Call& call : plan.program->calls) {
    plan.steps.push_back(call.transfer ? transfer_step(call, plan) : step_of(call, plan));
  }
  for (const auto& [layer, reason] : plan.program->unmet_pins) plan.layers[layer].unmet_pin = reason;
  plan.device = device_names(*plan.program);
}

}  // namespace layerscope
