#include "engine/describe/layers/weights.h"

#include <algorithm>

#include "engine/arrays/permute.h"
#include "engine/describe/layers/formats.h"

namespace layerscope::describe {
namespace {

enum class Layout { OutputsFirst, OutputsLast, ByGate };

Layout layout_of(const LayerBuilder& layer) {
  return layer.choice<Layout>(
      "layout", {{"out_in", Layout::OutputsFirst}, {"in_out", Layout::OutputsLast}, {"gate_in_out", Layout::ByGate}});
}

std::string wanted_shape(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : "×") + (size == kAnySize ? "N" : std::to_string(size));
  return text;
}

/// Reads numpy.packbits' order: the first weight is the highest bit of the first byte, and a set bit is +1.
Tensor unpacked_signs(const std::string& array, const Tensor& bytes, const Shape& shape) {
  if (std::ranges::count(shape, kAnySize) > 0) refuse("weights stored as bits need \"outputs\"");
  const int64_t count = element_count(shape);
  const auto is_byte = [](float value) { return value >= 0 && value <= 255 && value == std::floor(value); };
  if (std::ssize(bytes.values) != (count + 7) / 8 || !std::ranges::all_of(bytes.values, is_byte)) {
    refuse("the array \"", array, "\" must be ", (count + 7) / 8, " unsigned bytes, a bit for each weight");
  }
  Tensor signs{shape, std::vector<float>(count)};
  for (int64_t index = 0; index < count; ++index) {
    signs.values[index] = (static_cast<int>(bytes.values[index / 8]) & (0x80 >> (index % 8))) != 0 ? 1 : -1;
  }
  return signs;
}

Tensor one_matrix(const LayerBuilder& layer, const std::string& array, int64_t rows, int64_t columns, int64_t gates,
                  ValueId input) {
  if (layout_of(layer) != Layout::ByGate || !layer.has_weights()) {
    const std::vector<int> order = layout_of(layer) == Layout::OutputsLast ? std::vector{1, 0} : std::vector{0, 1};
    return weight_array(layer, array, {rows, columns}, order, input);
  }
  Tensor matrix =
      weight_array(layer, array, {gates, rows == kAnySize ? rows : rows / gates, columns}, {0, 2, 1}, input);
  matrix.shape = {gates * matrix.shape[1], columns};
  return matrix;
}

Tensor side_by_side(const Tensor& left, const Tensor& right) {
  Tensor both{{left.shape[0], left.shape[1] + right.shape[1]}};
  both.values.reserve(element_count(both.shape));
  for (int64_t row = 0; row < both.shape[0]; ++row) {
    for (const Tensor* part : {&left, &right}) {
      std::copy_n(part->values.begin() + row * part->shape[1], part->shape[1], std::back_inserter(both.values));
    }
  }
  return both;
}

}  // namespace

int64_t outputs_of(const LayerBuilder& layer) {
  return layer.has("outputs") || !layer.has_weights() ? layer.positive("outputs") : kAnySize;
}

bool outputs_come_last(const LayerBuilder& layer) {
  if (layout_of(layer) == Layout::ByGate) refuse("the \"layout\" of a convolution is out_in or in_out");
  return layout_of(layer) == Layout::OutputsLast;
}

Tensor weight_array(const LayerBuilder& layer, const std::string& array, const Shape& shape,
                    const std::vector<int>& order, ValueId input) {
  Workshop& workshop = layer.workshop();
  if (!layer.has_weights()) {
    const int64_t terms = element_count(shape) / shape[0];
    return workshop.random.draw(shape, 0, workshop.random.deviation_for(workshop.graph, input, terms));
  }
  Shape stored_shape(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) stored_shape[order[axis]] = shape[axis];
  Tensor stored = workshop.files.read(array);
  if (stores_bits(layer)) stored = unpacked_signs(array, stored, stored_shape);
  const auto fits = [](int64_t size, int64_t wanted) { return size == wanted || (wanted == kAnySize && size > 0); };
  if (!std::ranges::equal(stored.shape, stored_shape, fits)) {
    refuse("the array \"", array, "\" has shape ", to_string(stored.shape), ", but an input of shape ",
           to_string(layer.shape(input)), " needs ", wanted_shape(stored_shape),
           "; if its axes are in another order, give \"layout\"");
  }
  if (std::ranges::is_sorted(order)) return stored;
  return permuted(stored, order);
}

Tensor weight_matrix(const LayerBuilder& layer, const std::string& key, const std::string& suffix,
                     const std::vector<ValueId>& operands, int64_t rows, int64_t gates) {
  const auto features = [&](ValueId operand) {
    if (layer.shape(operand).empty()) refuse("it cannot take a scalar");
    return layer.shape(operand).back();
  };
  if (!layer.has(key) || !layer.at(key).is_array()) {
    int64_t columns = 0;
    for (const ValueId operand : operands) columns += features(operand);
    return one_matrix(layer, layer.array_name(key, suffix), rows, columns, gates, operands.front());
  }
  const std::vector<Json> arrays = layer.list(key);
  if (arrays.size() != operands.size())
    refuse('"', key, "\" lists ", arrays.size(), " arrays for ", operands.size(), " input(s)");
  Tensor joined;
  for (size_t index = 0; index < arrays.size(); ++index) {
    const Tensor part = one_matrix(layer, layer.resolve_array(arrays[index], key), rows, features(operands[index]),
                                   gates, operands[index]);
    joined = index == 0 ? part : side_by_side(joined, part);
    rows = joined.shape[0];
  }
  return joined;
}

ValueId join_features(const LayerBuilder& layer, const std::vector<ValueId>& operands) {
  if (operands.size() == 1) return operands.front();
  return layer.add_step("concat", op::Concat{static_cast<int>(layer.shape(operands.front()).size()) - 1}, operands);
}

}  // namespace layerscope::describe
