#include <algorithm>
#include <cmath>

#include "engine/export/layer_context.h"
#include "engine/onnx/resize_positions.h"

namespace layerscope::onnx_export {
namespace {

/// With as much end padding as the last window needs, so that no runtime has to round up.
op::Window padded_to_fit(op::Window window, const LayerContext& layer) {
  for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
    const int64_t reach = (window.kernel[axis] - 1) * window.dilation[axis] + 1;
    const int64_t end = (layer.output_shape[axis + 2] - 1) * window.stride[axis] + reach - window.pad_begin[axis];
    window.pad_end[axis] = std::max(window.pad_end[axis], end - layer.shape()[axis + 2]);
  }
  return window;
}

bool has_positions_of(const std::string& mode, const op::Interpolate& interpolate, const Shape& input) {
  for (size_t axis = 0; axis < interpolate.positions.size(); ++axis) {
    const auto size = static_cast<float>(input[axis + 2]);
    const int64_t count = std::ssize(interpolate.positions[axis]);
    std::vector<float> positions = resize_positions(mode, {input[axis + 2], count, static_cast<float>(count) / size});
    for (float& position : positions) position = std::clamp(position, 0.0F, size - 1);
    if (positions != interpolate.positions[axis]) return false;
  }
  return true;
}

Name blend_along(const LayerContext& layer, const Name& x, int64_t axis, const std::vector<float>& positions) {
  GraphWriter& graph = layer.graph;
  Integers below;
  Integers above;
  std::vector<float> shares;
  for (const float position : positions) {
    below.push_back(static_cast<int64_t>(position));
    above.push_back(std::min(below.back() + 1, layer.shape()[axis] - 1));
    shares.push_back(position - std::floor(position));
  }
  Shape along(layer.shape().size() - axis, 1);
  along[0] = std::ssize(positions);
  const Name first = graph.node("Gather", {x, graph.list(below)}, {{"axis", axis}});
  const Name second = graph.node("Gather", {x, graph.list(above)}, {{"axis", axis}});
  const Name rise = graph.node("Sub", {second, first});
  return graph.node("Add", {first, graph.node("Mul", {rise, graph.constant(along, shares)})});
}

}  // namespace

Attributes window_attributes(const op::Window& window) {
  Integers pads = window.pad_begin;
  pads.insert(pads.end(), window.pad_end.begin(), window.pad_end.end());
  Attributes attributes{{"kernel_shape", window.kernel}, {"strides", window.stride}, {"pads", pads}};
  if (std::ranges::max(window.dilation) > 1) attributes["dilations"] = window.dilation;
  return attributes;
}

Name write_layer(const LayerContext& layer, const op::Pool& pool) {
  using Kind = op::Pool::Kind;
  GraphWriter& graph = layer.graph;
  // Such an average counts the file's padding, but not what rounding up adds to it.
  const bool rounds_up = pool.kind == Kind::Average && pool.count_padding && pool.round_up;
  Attributes attributes = window_attributes(rounds_up ? pool.window : padded_to_fit(pool.window, layer));
  if (pool.kind == Kind::Max) return graph.main_node("MaxPool", {layer.x()}, attributes);

  if (attributes.contains("dilations")) graph.require_opset(19);
  attributes["ceil_mode"] = int64_t{rounds_up};
  attributes["count_include_pad"] = int64_t{pool.count_padding || pool.kind == Kind::Sum};
  Name average = graph.main_node("AveragePool", {layer.x()}, attributes);
  if (pool.kind == Kind::Average) return average;
  return graph.node("Mul", {average, graph.scalar(static_cast<float>(element_count(pool.window.kernel)))});
}

Name write_layer(const LayerContext& layer, const op::Interpolate& interpolate) {
  for (const char* mode : {"half_pixel", "align_corners", "asymmetric"}) {
    if (!has_positions_of(mode, interpolate, layer.shape()) || layer.shape().size() < 4) continue;
    return layer.graph.main_node("Resize", {layer.x(), "", "", layer.graph.list(layer.output_shape)},
                                 {{"mode", "linear"}, {"coordinate_transformation_mode", mode}});
  }
  Name result = layer.x();
  for (int64_t axis = std::ssize(layer.shape()) - 1; axis >= 2; --axis) {
    result = blend_along(layer, result, axis, interpolate.positions[axis - 2]);
  }
  return result;
}

}  // namespace layerscope::onnx_export
