#include "engine/plan/transfers.h"

#include <algorithm>
#include <utility>

namespace layerscope {
namespace {

/// A buffer is written once in a run, so its copies never go stale.
class TransferPlanning {
 public:
  explicit TransferPlanning(Program& program) : program_(program), copies_(program.buffers.size()) {
    for (const PlacedTensor& tensor : program.tensors) {
      if (tensor.constant != nullptr && tensor.buffer >= 0) copies_[tensor.buffer].is_everywhere = true;
    }
  }

  void add(Call call) {
    const Plugin* device = call.device();
    const std::vector<int> outputs = call.nodes.back().outputs;
    for (const int tensor : call.tensors) {
      if (std::ranges::count(outputs, tensor) == 0) bring(tensor, device, call.nodes[0].layer);
    }
    for (const int output : outputs) {
      if (device != nullptr) copies_[program_.tensors[output].buffer] = {.on_host = false, .devices = {*device}};
    }
    const int next_layer = call.nodes.back().layer + (call.nodes.back().is_conversion ? 0 : 1);
    program_.calls.push_back(std::move(call));
    if (!program_.keeps_every_tensor) return;
    for (const int output : outputs) bring(output, nullptr, next_layer);
  }

  /// Null stands for the host.
  void bring(int tensor, const Plugin* device, int next_layer) {
    const int buffer = program_.tensors[tensor].buffer;
    if (buffer < 0) return;
    Copies& copies = copies_[buffer];
    if (copies.is_everywhere || (device != nullptr && std::ranges::count(copies.devices, *device) > 0)) return;
    if (!std::exchange(copies.on_host, true)) {
      program_.calls.push_back({.tensors = {tensor}, .transfer = Transfer{copies.devices[0], LS_DOWNLOAD, next_layer}});
    }
    if (device == nullptr) return;
    copies.devices.push_back(*device);
    program_.calls.push_back({.tensors = {tensor}, .transfer = Transfer{*device, LS_UPLOAD, next_layer}});
  }

 private:
  struct Copies {
    bool on_host = true;
    std::vector<Plugin> devices;
    bool is_everywhere = false;
  };

  Program& program_;
  std::vector<Copies> copies_;  ///< for each buffer
};

}  // namespace

void add_transfers(const Graph& graph, Program& program) {
  if (std::ranges::none_of(program.calls, &Call::device)) return;
  TransferPlanning planning(program);
  for (Call& call : std::exchange(program.calls, {})) planning.add(std::move(call));
  const auto end = static_cast<int>(graph.layers.size());
  for (const int output : program.outputs) planning.bring(output, nullptr, end);
  for (const int state : program.next_states) planning.bring(state, nullptr, end);
}

}  // namespace layerscope
