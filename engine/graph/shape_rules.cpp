#include "engine/graph/shape_rules.h"

#include <algorithm>

#include "engine/graph/custom_operation.h"
#include "engine/graph/error.h"

namespace layerscope {
namespace {

constexpr int64_t kMaxWindowExtent = int64_t{1} << 20;

class ShapeRules {
 public:
  explicit ShapeRules(const std::vector<Shape>& inputs) : inputs_(inputs) {}

  Shape operator()(const op::Convolution& convolution) const {
    const Shape& x = first(1, 2);
    const Shape& w = convolution.weights.tensor->shape;
    check_window(convolution.window, x, convolution.transposed);
    if (w.size() != x.size() || !std::equal(w.begin() + 2, w.end(), convolution.window.kernel.begin())) {
      refuse("weights of shape ", to_string(w), " do not match the kernel ", to_string(convolution.window.kernel));
    }
    const int64_t groups = convolution.groups;
    if (groups < 1 || groups > x[1] || w[0] % groups != 0 || w[1] * groups != x[1]) {
      refuse("weights of shape ", to_string(w), " in ", groups, " group(s) do not fit ", x[1], " input channels");
    }
    if (convolution.transposed && convolution.padding != op::Padding::Zero) {
      refuse("a transposed convolution can only be padded with zeros");
    }
    Shape result{x[0], w[0]};
    for (size_t axis = 0; axis + 2 < x.size(); ++axis) result.push_back(convolved_size(convolution, axis));
    check_epilogue(result, convolution.bias, w[0]);
    return result;
  }

  Shape operator()(const op::Dense& dense) const {
    Shape result = first(1, 2);
    const Shape& w = dense.weights.tensor->shape;
    if (w.size() != 2 || result.empty() || result.back() != w[1]) {
      refuse("weights of shape ", to_string(w), " do not fit an input of shape ", to_string(result));
    }
    result.back() = w[0];
    check_epilogue(result, dense.bias, w[0]);
    return result;
  }

  Shape operator()(const op::MatMul& /*product*/) const {
    const Shape& a = first(2, 2);
    const Shape& b = inputs_[1];
    if (a.size() < 2 || b.size() < 2 || a.back() != b[b.size() - 2]) {
      refuse("matrices of shapes ", to_string(a), " and ", to_string(b), " cannot be multiplied");
    }
    Shape result = broadcast({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
    result.insert(result.end(), {a[a.size() - 2], b.back()});
    return result;
  }

  Shape operator()(const op::Pool& pool) const {
    Shape result = first();
    const op::Window& window = pool.window;
    check_window(window, result, false);
    for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
      const int64_t stride = window.stride[axis];
      int64_t last = (travel(window, axis) + (pool.round_up ? stride - 1 : 0)) / stride;
      if (pool.round_up && last * stride >= result[axis + 2] + window.pad_begin[axis]) --last;
      result[axis + 2] = last + 1;
    }
    return result;
  }

  Shape operator()(const op::Elementwise& /*elementwise*/) const {
    const Shape& left = first(2, 2);
    return broadcast(left, inputs_[1]);
  }
  Shape operator()(const op::Activate& /*activate*/) const { return first(); }
  Shape operator()(const op::Convert& /*convert*/) const { return first(); }

  Shape operator()(const op::ScaleShift& affine) const {
    const size_t count = affine.scale.size();
    if (count != affine.shift.size() || (count != 1 && count != size_along(affine.axis))) {
      refuse(count, " scales and ", affine.shift.size(), " shifts do not fit an input of shape ", to_string(first()));
    }
    return first();
  }

  Shape operator()(const op::Reshape& reshape) const {
    if (element_count(reshape.shape) != element_count(first())) {
      refuse("an input of shape ", to_string(first()), " cannot be reshaped to ", to_string(reshape.shape));
    }
    return reshape.shape;
  }

  Shape operator()(const op::Remap& remap) const {
    std::vector<bool> read(first().size());
    Shape result;
    for (const op::Remap::Axis& axis : remap.axes) {
      const int64_t size = size_along(axis.source);
      if (std::ranges::any_of(axis.indices, [&](int32_t index) { return index < op::Remap::kFill || index >= size; })) {
        refuse("an index lies outside axis ", axis.source, " of shape ", to_string(first()));
      }
      read[axis.source] = true;
      result.push_back(std::ssize(axis.indices));
    }
    if (result.size() != read.size() || std::count(read.begin(), read.end(), false) > 0) {
      refuse("each axis of ", to_string(first()), " must be named once");
    }
    return result;
  }

  Shape operator()(const op::Concat& concat) const {
    Shape result = first(1, SIZE_MAX);
    int64_t total = size_along(concat.axis);
    for (size_t index = 1; index < inputs_.size(); ++index) {
      const Shape& part = inputs_[index];
      if (part.size() == result.size()) result[concat.axis] = part[concat.axis];
      if (part != result) {
        refuse("shapes ", to_string(inputs_[0]), " and ", to_string(part), " cannot be joined on axis ", concat.axis);
      }
      total += part[concat.axis];
    }
    result[concat.axis] = total;
    return result;
  }

  Shape operator()(const op::Gather& gather) const {
    Shape result = first(2, 2);
    size_along(gather.axis);
    result.insert(result.erase(result.begin() + gather.axis), inputs_[1].begin(), inputs_[1].end());
    return result;
  }

  Shape operator()(const op::Interpolate& interpolate) const {
    Shape result = first();
    check_spatial(result, interpolate.positions.size());
    for (size_t axis = 2; axis < result.size(); ++axis) {
      const std::vector<float>& positions = interpolate.positions[axis - 2];
      const auto last = static_cast<float>(result[axis] - 1);
      if (!std::ranges::all_of(positions, [&](float position) { return position >= 0 && position <= last; })) {
        refuse("a position lies outside axis ", axis, " of shape ", to_string(first()));
      }
      result[axis] = std::ssize(positions);
    }
    return result;
  }

  Shape operator()(const op::Reduce& reduce) const {
    Shape result = first();
    size_of_axes(reduce.first_axis, reduce.last_axis);
    std::fill(result.begin() + reduce.first_axis, result.begin() + reduce.last_axis + 1, 1);
    return result;
  }

  Shape operator()(const op::Softmax& softmax) const {
    size_of_axes(softmax.first_axis, softmax.last_axis);
    return first();
  }

  Shape operator()(const op::LayerNorm& norm) const {
    const int64_t count = size_of_axes(norm.first_axis, norm.last_axis);
    if (norm.gain.size() != norm.bias.size() || (!norm.gain.empty() && norm.gain.size() != count)) {
      refuse(norm.gain.size(), " gains and ", norm.bias.size(), " biases do not fit ", count, " normalised elements");
    }
    return first();
  }

  Shape operator()(const op::Lrn& lrn) const {
    size_along(1);
    if (lrn.size < 1 || lrn.size > kMaxWindowExtent) refuse("a window of ", lrn.size, " channels is not possible");
    return first();
  }

  std::vector<Shape> recurrent(const op::Recurrent& cell) const {
    const size_t count = cell.cell == op::Recurrent::Cell::Lstm ? 3 : 2;
    const Shape& x = first(count, count);
    const Shape& w = cell.input_weights.tensor->shape;
    const Shape& r = cell.hidden_weights.tensor->shape;
    if (x.size() != 3 || r.size() != 2 || r[0] != r[1] * cell.gate_count() || w != Shape{r[0], x[2]}) {
      refuse("weights of shapes ", to_string(w), " and ", to_string(r), " do not fit ", cell.gate_count(),
             " gate(s) and an input of shape ", to_string(x));
    }
    check_bias(cell.input_bias, r[0]);
    check_bias(cell.hidden_bias, r[0]);
    std::vector<Shape> results(count, Shape{x[1], r[1]});
    for (size_t state = 1; state < count; ++state) {
      if (inputs_[state] != results[state]) {
        refuse("the initial state has shape ", to_string(inputs_[state]), ", not ", to_string(results[state]));
      }
    }
    results[0] = {x[0], x[1], r[1]};
    return results;
  }

 private:
  /// The first input, once their number is known to be right.
  const Shape& first(size_t fewest = 1, size_t most = 1) const {
    if (inputs_.size() < fewest || inputs_.size() > most) refuse("it cannot take ", inputs_.size(), " input(s)");
    return inputs_[0];
  }

  int64_t size_along(int axis) const {
    const Shape& x = first(1, SIZE_MAX);
    if (axis < 0 || axis >= std::ssize(x)) refuse("an input of shape ", to_string(x), " has no axis ", axis);
    return x[axis];
  }

  int64_t size_of_axes(int first_axis, int last_axis) const {
    if (first_axis > last_axis) refuse("axis ", first_axis, " comes after axis ", last_axis);
    int64_t count = 1;
    for (int axis = first_axis; axis <= last_axis; ++axis) count *= size_along(axis);
    return count;
  }

  static void check_spatial(const Shape& x, size_t axes) {
    if (axes < 1 || axes > 3 || x.size() != axes + 2) {
      refuse("it works on ", axes, " spatial axes, but its input has shape ", to_string(x),
             " (batch, channel and 1 to 3 spatial axes are needed)");
    }
  }

  static void check_window(const op::Window& window, const Shape& x, bool allow_negative_padding) {
    check_spatial(x, window.kernel.size());
    const auto check = [&](const Shape& sizes, int64_t least, const char* what) {
      const auto possible = [&](int64_t size) { return size >= least && size <= kMaxWindowExtent; };
      if (sizes.size() != window.kernel.size() || !std::ranges::all_of(sizes, possible)) {
        refuse("a ", what, " of ", to_string(sizes), " is not possible on an input of shape ", to_string(x));
      }
    };
    check(window.kernel, 1, "kernel");
    check(window.stride, 1, "stride");
    check(window.dilation, 1, "dilation");
    check(window.pad_begin, allow_negative_padding ? -kMaxWindowExtent : 0, "padding");
    check(window.pad_end, allow_negative_padding ? -kMaxWindowExtent : 0, "padding");
  }

  static int64_t reach(const op::Window& window, size_t axis) {
    return (window.kernel[axis] - 1) * window.dilation[axis] + 1;
  }

  /// How far the window can move along the padded input.
  int64_t travel(const op::Window& window, size_t axis) const {
    const int64_t room = inputs_[0][axis + 2] + window.pad_begin[axis] + window.pad_end[axis] - reach(window, axis);
    if (room < 0) refuse("the ", to_string(window.kernel), " window is larger than the input ", to_string(inputs_[0]));
    return room;
  }

  int64_t convolved_size(const op::Convolution& convolution, size_t axis) const {
    const op::Window& window = convolution.window;
    const int64_t size = inputs_[0][axis + 2];
    if (convolution.transposed) {
      return (size - 1) * window.stride[axis] + reach(window, axis) - window.pad_begin[axis] - window.pad_end[axis];
    }
    if (convolution.padding == op::Padding::Reflect && std::max(window.pad_begin[axis], window.pad_end[axis]) >= size) {
      refuse("reflected padding must be narrower than the input ", to_string(inputs_[0]));
    }
    return travel(window, axis) / window.stride[axis] + 1;
  }

  static void check_bias(const std::vector<float>& bias, int64_t outputs) {
    if (!bias.empty() && bias.size() != outputs) refuse(bias.size(), " biases do not fit ", outputs, " outputs");
  }

  void check_epilogue(const Shape& result, const std::vector<float>& bias, int64_t outputs) const {
    check_bias(bias, outputs);
    if (inputs_.size() == 2 && inputs_[1] != result) {
      refuse("the residual has shape ", to_string(inputs_[1]), ", but the output ", to_string(result));
    }
  }

  const std::vector<Shape>& inputs_;
};

}  // namespace

std::vector<Shape> output_shapes(const Operation& operation, const std::vector<Shape>& inputs) {
  const ShapeRules rules(inputs);
  return std::visit(Overloaded{[&](const op::Recurrent& cell) { return rules.recurrent(cell); },
                               [&](const op::Custom& custom) { return custom.operation->outline(inputs).outputs; },
                               [&](const auto& other) { return std::vector<Shape>{rules(other)}; }},
                    operation);
}

}  // namespace layerscope
