#include <algorithm>
#include <numeric>

#include "engine/describe/layers/catalog.h"
#include "engine/describe/layers/window.h"

namespace layerscope::describe {
namespace {

op::Remap unmoved(const LayerBuilder& layer) {
  layer.workshop().count_tables(layer.shape());
  return op::Remap::identity(layer.shape());
}

/// Makes index j of an axis, for j below `count`, read index `source(j)`.
template <typename Source>
void read_along(const LayerBuilder& layer, op::Remap& remap, int axis, int64_t count, const Source& source) {
  if (count > kMaxInteger) refuse("an axis of ", count, " is past the limit of ", kMaxInteger);
  layer.workshop().count_tables({count});
  std::vector<int32_t>& indices = remap.axes[axis].indices;
  indices.resize(std::max<int64_t>(count, 0));
  for (int64_t index = 0; index < count; ++index) indices[index] = static_cast<int32_t>(source(index));
}

template <typename Source>
ValueId add_movement(const LayerBuilder& layer, const char* kind, int axis, int64_t count, const Source& source) {
  op::Remap remap = unmoved(layer);
  read_along(layer, remap, axis, count, source);
  return layer.add(kind, std::move(remap));
}

ValueId build_reshape(const LayerBuilder& layer) {
  const Shape input = layer.shape();
  Shape shape;
  for (const Json& size : layer.list("shape"))
    shape.push_back(size == "batch" ? input[layer.checked_axis(0)] : as_integer(size, "shape"));
  if (std::ranges::count(shape, -1) == 1) {
    int64_t& free_size = *std::ranges::find(shape, -1);
    free_size = 1;
    free_size = std::max<int64_t>(1, element_count(input) / std::max<int64_t>(1, element_count(shape)));
  }
  return layer.add("reshape", op::Reshape{shape});
}

ValueId build_flatten(const LayerBuilder& layer) {
  const Shape input = layer.shape();
  Shape shape(input.begin(), input.begin() + layer.axis("axis", 1));
  shape.push_back(element_count(input) / element_count(shape));
  return layer.add("flatten", op::Reshape{shape});
}

ValueId build_transpose(const LayerBuilder& layer) {
  std::vector<int> order;
  for (const int64_t axis : layer.integers("order")) order.push_back(layer.checked_axis(axis));
  if (order.size() != layer.shape().size()) refuse("\"order\" must list each axis of ", to_string(layer.shape()));
  layer.workshop().count_tables(layer.shape());
  return layer.add("transpose", op::Remap::transpose(layer.shape(), order));
}

ValueId build_repeat(const LayerBuilder& layer) {
  const int axis = layer.axis("axis");
  const int64_t size = layer.shape()[axis];
  const int64_t times = layer.positive("times");
  const bool each = layer.flag("each");
  return add_movement(layer, "repeat", axis, size * times,
                      [&](int64_t index) { return each ? index / times : index % size; });
}

ValueId build_slice(const LayerBuilder& layer) {
  const int axis = layer.axis("axis");
  const int64_t size = layer.shape()[axis];
  const int64_t step = layer.integer("step", 1);
  if (step == 0) refuse("\"step\" cannot be 0");
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](const char* key, bool high_end) {
    const int64_t given = layer.integer(key, high_end ? size : -size - 1);
    return std::clamp(given < 0 ? given + size : given, lowest, lowest + size);
  };
  const int64_t start = bound("start", step < 0);
  const int64_t count = (bound("end", step > 0) - start + step - (step > 0 ? 1 : -1)) / step;
  return add_movement(layer, "slice", axis, count, [&](int64_t index) { return start + index * step; });
}

ValueId build_split(const LayerBuilder& layer) {
  constexpr int64_t kMaxParts = 1024;
  if (layer.has("sizes") == layer.has("parts")) refuse("it needs either \"sizes\" or \"parts\"");
  const int axis = layer.axis("axis", 1);
  const int64_t whole = layer.shape()[axis];
  Shape sizes = layer.integers("sizes");
  if (layer.has("parts")) sizes.assign(layer.positive("parts"), whole / layer.positive("parts"));
  if (std::reduce(sizes.begin(), sizes.end()) != whole) refuse("the parts do not add up to the axis's size, ", whole);
  if (std::ssize(sizes) > kMaxParts) refuse("it is past the limit of ", kMaxParts, " parts");
  std::vector<ValueId> parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(add_movement(layer, "split", axis, size, [&](int64_t index) { return start + index; }));
    layer.publish(std::to_string(parts.size() - 1), parts.back());
    start += size;
  }
  return parts.front();
}

int64_t padded_source(int64_t position, int64_t size, op::Padding mode) {
  if (position >= 0 && position < size) return position;
  if (mode == op::Padding::Zero) return op::Remap::kFill;
  if (mode == op::Padding::Edge) return std::clamp<int64_t>(position, 0, size - 1);
  const int64_t mirrored = position < 0 ? -position : 2 * (size - 1) - position;
  if (mirrored < 0 || mirrored >= size) refuse("reflected padding must be narrower than its axis of ", size);
  return mirrored;
}

ValueId build_pad(const LayerBuilder& layer) {
  Shape axes = layer.integers("axis");
  if (axes.empty()) {
    axes.resize(spatial_sizes(layer).size());
    std::iota(axes.begin(), axes.end(), 2);
  }
  const op::Padding mode = padding_mode(layer, "mode");
  const std::vector<Json> paddings = layer.each("padding", axes.size());
  op::Remap remap = unmoved(layer);
  remap.fill = static_cast<float>(layer.number("value", 0));
  for (size_t entry = 0; entry < axes.size(); ++entry) {
    const int axis = layer.checked_axis(axes[entry]);
    const int64_t size = layer.shape()[axis];
    const std::pair<int64_t, int64_t> widths = padding_widths(paddings[entry]);
    read_along(layer, remap, axis, widths.first + size + widths.second,
               [&](int64_t index) { return padded_source(index - widths.first, size, mode); });
  }
  return layer.add("pad", std::move(remap));
}

ValueId build_gather(const LayerBuilder& layer) {
  const int axis = layer.axis("axis", 0);
  if (layer.has("indices") == (layer.operands().size() > 1))
    refuse("it needs either \"indices\", or positions in \"with\"");
  if (!layer.has("indices")) return layer.add("gather", op::Gather{axis});
  const Shape indices = layer.integers("indices");
  const int64_t size = layer.shape()[axis];
  return add_movement(layer, "gather", axis, std::ssize(indices), [&](int64_t entry) {
    const int64_t index = indices[entry];
    if (index < -size || index >= size) refuse("the index ", index, " lies outside an axis of ", size);
    return index < 0 ? index + size : index;
  });
}

}  // namespace

void add_movement_layers(LayerKinds& kinds) {
  kinds["reshape"] = {"shape", build_reshape};
  kinds["flatten"] = {"axis", build_flatten};
  kinds["transpose"] = {"order", build_transpose};
  kinds["repeat"] = {"axis times each", build_repeat};
  kinds["slice"] = {"axis start end step", build_slice};
  kinds["split"] = {"axis sizes parts", build_split};
  kinds["pad"] = {"padding axis mode value", build_pad};
  kinds["gather"] = {"axis indices", build_gather, true};
  kinds["concat"] = {
      "axis", [](const LayerBuilder& layer) { return layer.add("concat", op::Concat{layer.axis("axis", 1)}); }, true};
}

}  // namespace layerscope::describe
