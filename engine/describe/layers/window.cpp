#include "engine/describe/layers/window.h"

namespace layerscope::describe {
namespace {

enum class PaddingRule { Valid, Centered, Same };

std::pair<int64_t, int64_t> ruled_padding(PaddingRule rule, int64_t size, int64_t reach, int64_t stride,
                                          bool transposed) {
  if (rule == PaddingRule::Valid) return {0, 0};
  int64_t total = reach - 1;
  if (rule == PaddingRule::Same) {
    total = transposed ? reach - stride : std::max<int64_t>(0, (size - 1) / stride * stride + reach - size);
  }
  const int64_t before = std::max<int64_t>(0, total / 2);
  return {before, total - before};
}

}  // namespace

Shape spatial_sizes(const LayerBuilder& layer) {
  const Shape shape = layer.shape();
  if (shape.size() < 3 || shape.size() > 5) {
    refuse("its input has shape ", to_string(shape), ", but it needs batch, channel and 1 to 3 spatial axes");
  }
  return {shape.begin() + 2, shape.end()};
}

Shape per_axis(const LayerBuilder& layer, const std::string& key, int64_t least, const Json& fallback) {
  Shape sizes;
  for (const Json& entry : layer.each(key, spatial_sizes(layer).size(), fallback)) {
    sizes.push_back(as_integer(entry, key));
    if (sizes.back() < least) refuse('"', key, "\" must be ", least, " or more, not ", sizes.back());
  }
  return sizes;
}

std::pair<int64_t, int64_t> padding_widths(const Json& entry) {
  const bool two_ends = entry.is_array() && entry.size() == 2;
  const int64_t before = as_integer(two_ends ? entry[0] : entry, "padding");
  const int64_t after = two_ends ? as_integer(entry[1], "padding") : before;
  if (before < 0 || after < 0) refuse("\"padding\" cannot be negative");
  return {before, after};
}

op::Padding padding_mode(const LayerBuilder& layer, const std::string& key) {
  return layer.choice<op::Padding>(
      key, {{"zero", op::Padding::Zero}, {"edge", op::Padding::Edge}, {"reflect", op::Padding::Reflect}});
}

op::Window read_window(const LayerBuilder& layer, const Json& default_stride, bool transposed) {
  op::Window window{per_axis(layer, "kernel", 1), per_axis(layer, "stride", 1, default_stride),
                    per_axis(layer, "dilation", 1, 1)};
  const Shape sizes = spatial_sizes(layer);
  const std::vector<Json> paddings = layer.each("padding", sizes.size(), 0);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto by_rule = [&] {
      const auto rule = layer.choice<PaddingRule>(
          "padding", {{"valid", PaddingRule::Valid}, {"centered", PaddingRule::Centered}, {"same", PaddingRule::Same}});
      const int64_t reach = (window.kernel[axis] - 1) * window.dilation[axis] + 1;
      return ruled_padding(rule, sizes[axis], reach, window.stride[axis], transposed);
    };
    const auto [before, after] = paddings[axis].is_string() ? by_rule() : padding_widths(paddings[axis]);
    window.pad_begin.push_back(before);
    window.pad_end.push_back(after);
  }
  return window;
}

}  // namespace layerscope::describe
