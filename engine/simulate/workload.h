#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/quantize/precision.h"

namespace layerscope {

constexpr int64_t ceil_div(int64_t count, int64_t size) { return (count + size - 1) / size; }

/// A window's way along one axis of a map that is already padded.
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;

  int64_t reach() const { return (kernel - 1) * dilation + 1; }
  bool operator==(const WindowAxis&) const = default;
};

/// Depth, height and width. A transposed convolution runs as a plain one over an input with zeros between its pixels.
std::array<WindowAxis, 3> window_axes(const op::Window& window, bool transposed, const Shape& input,
                                      const Shape& output);

/// What one layer asks of any accelerator. In each plane and at each position, each of `groups` × `outputs` results
/// comes from a window over its group's `inputs` channels.
struct Workload {
  enum class Kind {
    Product,  ///< the window is multiplied by weights
    Alu,      ///< it is pooled, combined or only moved
    Free,     ///< nothing happens
  };
  Kind kind = Kind::Alu;
  int64_t planes = 1;              ///< batch entries, pairs of matrices or time steps
  std::array<WindowAxis, 3> axes;  ///< depth, height and width; a list of positions has only a width
  int64_t groups = 1;
  int64_t inputs = 1;
  int64_t outputs = 1;

  int64_t steps_per_input = 0;   ///< of an ALU, for each element of a window that is not multiplied
  int64_t steps_per_result = 0;  ///< of an ALU: bias, rescaling, residual and activation
  int64_t lookup_tables = 0;     ///< smooth functions that it applies
  int64_t scalars = 0;           ///< biases and multipliers
  bool residual = false;
  bool sequential = false;        ///< each plane needs the one before it
  bool computed_weights = false;  ///< the second factor is a feature map, and differs from plane to plane
  bool scatters = false;          ///< results are stored by address, not in a stream
  bool reorders = false;          ///< results leave in another order than inputs come
  bool input_off_chip = false;
  bool output_off_chip = false;

  NumberType weights;
  NumberType activations;
  int64_t result_bits = 32;  ///< stored for each result
  int64_t input_values = 0;  ///< without padding or repeats
  int64_t macs = 0;          ///< by the textbook

  bool multiplies() const { return kind == Kind::Product; }
  int64_t taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  int64_t window() const { return inputs * taps(); }
  /// Of one plane.
  int64_t positions() const { return axes[0].output * axes[1].output * axes[2].output; }
  int64_t padded_pixels() const { return axes[0].input * axes[1].input * axes[2].input; }
  int64_t results() const { return planes * positions() * groups * outputs; }
  int64_t weight_bits() const { return multiplies() ? groups * outputs * window() * weights.bits : 0; }
  int64_t input_bits() const { return input_values * activations.bits; }
  int64_t residual_bits() const { return residual ? results() * activations.bits : 0; }
  int64_t output_bits() const { return results() * result_bits; }
  /// Of an accumulator.
  int64_t sum_bits() const { return activations.is_integer() && weights.bits + activations.bits > 24 ? 64 : 32; }

  bool operator==(const Workload&) const = default;
};

struct LayerWork {
  std::string name;
  Workload work;
};

/// One for each layer. A layer writes its output as wide as its widest reader takes it.
std::vector<LayerWork> workloads_of(const Graph& graph, std::span<const Precision> precisions);

}  // namespace layerscope
