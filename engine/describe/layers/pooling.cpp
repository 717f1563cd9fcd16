#include <algorithm>

#include "engine/describe/layers/catalog.h"
#include "engine/describe/layers/window.h"

namespace layerscope::describe {
namespace {

ValueId build_pool(const LayerBuilder& layer, const std::string& name, op::Pool::Kind kind) {
  // TensorFlow, whose rule "same" is, leaves the padding out of an average; PyTorch counts it.
  const bool same = layer.has("padding") && layer.at("padding") == "same";
  const bool count_padding = kind == op::Pool::Kind::Average && layer.flag("count_padding", !same);
  return layer.add(name + " pool",
                   op::Pool{kind, read_window(layer, layer.at("kernel")), count_padding, layer.flag("round_up")});
}

std::vector<float> linear_positions(int64_t from, int64_t to, bool align_corners) {
  const auto last = static_cast<double>(from - 1);
  std::vector<float> positions(to);
  for (int index = 0; index < to; ++index) {
    const double position = align_corners ? index * last / static_cast<double>(std::max<int64_t>(to - 1, 1))
                                          : (index + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5;
    positions[index] = static_cast<float>(std::clamp(position, 0.0, last));
  }
  return positions;
}

ValueId build_upsample(const LayerBuilder& layer) {
  if (layer.has("size") == layer.has("scale")) refuse("it needs either \"scale\" or \"size\"");
  const Shape from = spatial_sizes(layer);
  Shape to = per_axis(layer, layer.has("size") ? "size" : "scale", 1);
  if (layer.has("scale")) std::ranges::transform(to, from, to.begin(), std::multiplies());
  element_count(to);
  layer.workshop().count_tables(layer.shape());
  layer.workshop().count_tables(to);

  if (layer.choice<bool>("mode", {{"nearest", false}, {"bilinear", true}, {"linear", true}})) {
    op::Interpolate linear;
    for (size_t axis = 0; axis < to.size(); ++axis) {
      linear.positions.push_back(linear_positions(from[axis], to[axis], layer.flag("align_corners")));
    }
    return layer.add("upsample", std::move(linear));
  }
  op::Remap nearest = op::Remap::identity(layer.shape());
  for (size_t axis = 0; axis < to.size(); ++axis) {
    std::vector<int32_t>& indices = nearest.axes[axis + 2].indices;
    indices.resize(to[axis]);
    for (int64_t index = 0; index < to[axis]; ++index)
      indices[index] = static_cast<int32_t>(index * from[axis] / to[axis]);
  }
  return layer.add("upsample", std::move(nearest));
}

ValueId build_reduce(const LayerBuilder& layer) {
  using enum op::Reduce::Kind;
  const std::string name = lower_case(layer.text("operation"));
  const auto kind = layer.choice<op::Reduce::Kind>("operation", {{"sum", Sum},
                                                                 {"mean", Mean},
                                                                 {"max", Max},
                                                                 {"min", Min},
                                                                 {"product", Product},
                                                                 {"argmax", ArgMax},
                                                                 {"argmin", ArgMin}});
  const Shape shape = layer.shape();
  std::vector<bool> reduced(shape.size());
  for (const int64_t axis : layer.integers("axis")) reduced[layer.checked_axis(axis)] = true;
  const auto count = std::ranges::count(reduced, true);
  if (count == 0) refuse("\"axis\" is missing");
  if (count > 1 && (kind == ArgMax || kind == ArgMin)) refuse(name, " works along one axis");

  ValueId value = layer.input();
  Shape kept;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (!reduced[axis]) {
      kept.push_back(shape[axis]);
      continue;
    }
    const int first = axis;
    while (axis + 1 < std::ssize(shape) && reduced[axis + 1]) ++axis;
    value = layer.add("reduce " + name, op::Reduce{kind, first, axis}, {value});
  }
  return layer.flag("keep_axes") ? value : layer.add_step("reshape", op::Reshape{kept}, {value});
}

}  // namespace

void add_pooling_layers(LayerKinds& kinds) {
  const auto add = [&](const std::string& name, op::Pool::Kind local, op::Reduce::Kind global,
                       const std::string& keys) {
    kinds[name + "_pool"] = {"kernel stride dilation padding round_up " + keys,
                             [=](const LayerBuilder& layer) { return build_pool(layer, name, local); }};
    kinds["global_" + name + "_pool"] = {
        "", [=](const LayerBuilder& layer) {
          const int last_axis = static_cast<int>(spatial_sizes(layer).size()) + 1;
          return layer.add("global " + name + " pool", op::Reduce{global, 2, last_axis});
        }};
  };
  add("max", op::Pool::Kind::Max, op::Reduce::Kind::Max, "");
  add("average", op::Pool::Kind::Average, op::Reduce::Kind::Mean, "count_padding");
  add("sum", op::Pool::Kind::Sum, op::Reduce::Kind::Sum, "");
  kinds["upsample"] = {"scale size mode align_corners", build_upsample};
  kinds["reduce"] = {"operation axis keep_axes", build_reduce};
}

}  // namespace layerscope::describe
