#include "engine/onnx/compose/moved_format.h"

#include <algorithm>

namespace layerscope::onnx_import {
namespace {

/// The format whose channel j, along `axis`, is channel `channels[j]` of the given one.
template <typename Index>
Format with_channels(const Format& format, int axis, const std::vector<Index>& channels) {
  Format result = format;
  result.axis = channels.size() > 1 ? axis : 0;
  result.scales.clear();
  result.zeros.clear();
  for (const Index channel : channels) {
    result.scales.push_back(format.scale(channel));
    result.zeros.push_back(format.zero(channel));
  }
  return result;
}

Format remapped_channels(const Format& format, const op::Remap& remap) {
  if (fills(remap)) return {};
  const auto axis = std::ranges::find(remap.axes, format.axis, &op::Remap::Axis::source);
  return with_channels(format, static_cast<int>(axis - remap.axes.begin()), axis->indices);
}

/// The channels survive if one new axis spans the whole of the old channel axis.
Format reshaped_channels(const Operand& x, const Shape& shape) {
  const Format& format = x.given_format;
  const int64_t count = x.shape[format.axis];
  const int64_t old_stride = x.size_of_axes(format.axis + 1, x.rank());
  int64_t stride = 1;
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; stride *= shape[axis--]) {
    if (old_stride % stride != 0 || stride * shape[axis] % (old_stride * count) != 0) continue;
    Integers channels = sequence(shape[axis]);
    for (int64_t& channel : channels) channel = channel * stride / old_stride % count;
    return with_channels(format, axis, channels);
  }
  return {};
}

}  // namespace

bool only_selects(const Operation& operation) {
  if (const auto* pool = std::get_if<op::Pool>(&operation)) return pool->kind == op::Pool::Kind::Max;
  return std::holds_alternative<op::Reshape>(operation) || std::holds_alternative<op::Remap>(operation) ||
         std::holds_alternative<op::Concat>(operation);
}

bool fills(const op::Remap& remap) {
  return std::ranges::any_of(
      remap.axes, [](const op::Remap::Axis& axis) { return std::ranges::count(axis.indices, op::Remap::kFill) > 0; });
}

Format moved_format(const Operation& operation, const std::vector<Operand>& operands) {
  const Operand& x = operands[0];
  const Format& format = x.given_format;
  const auto on_same_grid = [&](const Operand& other) { return other.given_format == format; };
  if (!only_selects(operation) || !std::ranges::all_of(operands, on_same_grid) || x.size() == 0) return {};

  const auto* remap = std::get_if<op::Remap>(&operation);
  if (format.per_channel()) {
    if (!x.is_constant()) return {};
    if (remap != nullptr) return remapped_channels(format, *remap);
    const auto* reshape = std::get_if<op::Reshape>(&operation);
    return reshape != nullptr ? reshaped_channels(x, reshape->shape) : Format{};
  }
  const bool fill_is_off_grid = remap != nullptr && format.has_codes() && fills(*remap) &&
                                format.real_of(format.code_of(remap->fill, 0), 0) != remap->fill;
  return fill_is_off_grid ? Format{} : format;
}

}  // namespace layerscope::onnx_import
