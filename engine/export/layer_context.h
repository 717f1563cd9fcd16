#pragma once

#include "engine/export/rounding.h"
#include "engine/plan/lowered_operation.h"

/// The nodes for each operation. They compute in floats and leave their results unrounded.
namespace layerscope::onnx_export {

struct Input : Rounded {
  Shape shape;
  int bits = 0;
};

struct LayerContext {
  GraphWriter& graph;
  Rounding& rounding;
  const LoweredOperation& lowered;
  std::vector<Input> inputs;
  Shape output_shape;

  const Name& x() const { return inputs[0].real; }
  const Shape& shape() const { return inputs[0].shape; }
};

// activations.cpp
Name write_activation(GraphWriter& graph, const Name& x, const Activation& activation);

// products.cpp
Name write_layer(const LayerContext& layer, const op::Convolution& convolution);
Name write_layer(const LayerContext& layer, const op::Dense& dense);
std::vector<Name> write_recurrent(const LayerContext& layer, const op::Recurrent& cell);

// windows.cpp
Attributes window_attributes(const op::Window& window);
Name write_layer(const LayerContext& layer, const op::Pool& pool);
Name write_layer(const LayerContext& layer, const op::Interpolate& interpolate);

// movements.cpp
Name write_layer(const LayerContext& layer, const op::Reshape& reshape);
Name write_layer(const LayerContext& layer, const op::Remap& remap);
Name write_layer(const LayerContext& layer, const op::Concat& concat);
Name write_layer(const LayerContext& layer, const op::Gather& gather);

// arithmetic.cpp
Name write_layer(const LayerContext& layer, const op::MatMul& product);
Name write_layer(const LayerContext& layer, const op::Elementwise& elementwise);
Name write_layer(const LayerContext& layer, const op::Activate& activate);
Name write_layer(const LayerContext& layer, const op::ScaleShift& affine);
Name write_layer(const LayerContext& layer, const op::Reduce& reduce);
Name write_layer(const LayerContext& layer, const op::Softmax& softmax);
Name write_layer(const LayerContext& layer, const op::LayerNorm& norm);
Name write_layer(const LayerContext& layer, const op::Lrn& lrn);

// custom.cpp
std::vector<Name> write_custom(const LayerContext& layer, const op::Custom& custom);

inline Name write_layer(const LayerContext& layer, const op::Convert& /*convert*/) { return layer.x(); }

}  // namespace layerscope::onnx_export
