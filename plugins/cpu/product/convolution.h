#pragma once

#include <layerscope/plugin.h>
#include <layerscope/tensor_layout.h>
#include <layerscope/weights.h>

#include <array>
#include <vector>

namespace layerscope::cpu {

/// How outputs along one spatial axis read the input: output j reads origin + j × stride + each tap's offset.
struct WindowAxis {
  struct Tap {
    int64_t offset;
    int64_t index;  ///< in the kernel
  };

  int64_t input = 1;
  int64_t outputs = 1;
  int64_t stride = 1;
  int64_t origin = 0;
  int64_t kernel = 1;
  std::vector<Tap> taps{{0, 0}};  ///< by rising offset, from 0
  /// Output j is position first_position + j × position_step of `positions`. Only a transposed convolution skips any.
  int64_t positions = 1;
  int64_t first_position = 0;
  int64_t position_step = 1;

  /// The input positions from the first that `count` outputs read to the last.
  int64_t extent(int64_t count) const { return (count - 1) * stride + (taps.empty() ? 0 : taps.back().offset) + 1; }
  bool reads_padding() const { return origin < 0 || origin + extent(outputs) > input; }
  bool is_pointwise() const {
    return kernel == 1 && stride == 1 && origin == 0 && outputs == input && positions == input;
  }
};

/// A convolution or dense layer in one form. It points into the problem that it was read from.
struct Convolution {
  ls_product product{};
  ls_epilogue epilogue{};
  ls_padding padding = LS_PAD_ZERO;
  ls_tensor input{};
  ls_tensor output{};
  const ls_tensor* residual = nullptr;
  int input_slot = 0;
  int output_slot = 0;
  int residual_slot = -1;
  int threads = 1;

  int64_t batch = 1;
  int64_t inputs = 0;  ///< channels
  int64_t outputs = 0;
  int64_t groups = 1;
  bool dense = false;
  bool in_slices = false;  ///< its kernel finishes the channels in whole vectors, across the groups
  bool planar = false;     ///< the input has a plane for each channel, not its channels side by side
  /// Depth, height and width. Work is cut along the height, so a layer that has one axis, or no window, lies along it.
  std::array<WindowAxis, 3> axes;

  bool is_integer() const { return kit::has_codes(product.weights); }
  int64_t taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  int64_t pixels() const { return batch * axes[0].outputs * axes[1].outputs * axes[2].outputs; }
  bool is_pointwise() const { return axes[0].is_pointwise() && axes[1].is_pointwise() && axes[2].is_pointwise(); }
};

/// The layer as ordinary convolutions: one, or for a transposed one, one for each position within its stride.
std::vector<Convolution> convolutions_of(const ls_problem& problem, const ls_layer& layer);

/// A pointwise convolution as one column of pixels, which can be cut anywhere. Others stay as they are.
Convolution flattened(Convolution convolution);

/// Whether a picture with few channels is read as it lies, which saves transposing it.
bool reads_planes(const ls_problem& problem, const ls_layer& layer);

}  // namespace layerscope::cpu
