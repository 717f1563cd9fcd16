#include "product/space_to_depth.h"

#include "product/stager.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kMostDeepChannels = 64;
constexpr int64_t kRowsPerItem = 4;

int64_t deep_kernel(const WindowAxis& axis) { return divide_up(axis.kernel, axis.stride); }

std::vector<WindowAxis::Tap> adjacent_taps(int64_t count) {
  std::vector<WindowAxis::Tap> taps;
  for (int64_t tap = 0; tap < count; ++tap) taps.push_back({tap, tap});
  return taps;
}

/// The convolution whose windows are the squares, padding included.
Convolution squares_of(Convolution convolution) {
  for (WindowAxis* axis : {&convolution.axes[1], &convolution.axes[2]}) {
    axis->outputs += deep_kernel(*axis) - 1;
    axis->kernel = axis->stride;
    axis->taps = adjacent_taps(axis->stride);
  }
  return convolution;
}

class SpaceToDepth final : public kit::Kernel {
 public:
  explicit SpaceToDepth(const Convolution& convolution)
      : slots_{convolution.input_slot, convolution.output_slot,
               convolution.residual != nullptr ? convolution.residual_slot : convolution.output_slot},
        element_(convolution.is_integer() ? convolution.input.format.element : LS_F32),
        element_bytes_(kit::element_bits(element_) / 8),
        squares_(squares_of(convolution).axes),
        stager_(squares_of(convolution), element_, 1),
        square_offsets_(stager_.row_offsets()),
        channels_(stager_.operands()),
        run_length_(squares_[2].stride * (convolution.planar ? 1 : convolution.inputs)),
        items_per_image_(divide_up(squares_[1].outputs, kRowsPerItem)) {
    std::ranges::sort(channels_, {}, &Operand::position);
  }

  /// False if `make_kernel` gives none.
  bool attach(const Convolution& convolution, const std::function<KernelPointer(const Convolution&)>& make_kernel) {
    const std::vector<float> weights = deep_weights(convolution);
    std::vector<int16_t> codes(weights.size() + 2);
    std::vector<int32_t> zeros;
    Convolution deep = deep_shape(convolution);
    deep.product.weights = {LS_WEIGHTS_F32, 32, deep.outputs, std::ssize(weights) / deep.outputs, weights.data()};
    if (convolution.is_integer()) {
      std::ranges::copy(weights, codes.begin());
      deep.product.weights = {LS_WEIGHTS_INTEGER, 16, deep.outputs, deep.product.weights.columns, codes.data()};
      for (const Operand& channel : channels_) {
        zeros.push_back(kit::zero_of(convolution.input.format, channel.column / square_pixels()));
      }
      // The scales are part of the weights already, and nothing reads them.
      deep.input.format = {element_,    deep.input.format.lowest,           deep.input.format.highest,
                           1,           static_cast<int32_t>(zeros.size()), nullptr,
                           zeros.data()};
    }
    inner_ = make_kernel(deep);
    if (!inner_) return false;
    name = inner_->name;
    resident_bytes = inner_->resident_bytes;
    shared_scratch_bytes = round_up(inner_->shared_scratch_bytes, LS_ALIGNMENT);
    picture_ = {shared_scratch_bytes, kit::byte_size(deep.input)};
    thread_scratch_bytes = std::max(inner_->thread_scratch_bytes, stager_.bytes());
    phase_items = inner_->phase_items;
    phase_items.insert(phase_items.begin(), convolution.batch * items_per_image_);
    return true;
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    uint8_t* picture = picture_.in(buffers.shared_scratch);
    if (phase > 0) {
      const std::array<void*, 3> tensors{picture, buffers.tensors[slots_[1]], buffers.tensors[slots_[2]]};
      return inner_->run({tensors.data(), buffers.shared_scratch, buffers.thread_scratch}, phase - 1, first_item,
                         end_item);
    }
    auto* copy = static_cast<uint8_t*>(buffers.thread_scratch);
    const int64_t height = squares_[1].outputs;
    const int64_t line_bytes = squares_[2].outputs * std::ssize(channels_) * element_bytes_;
    for (int64_t item = first_item; item < end_item; ++item) {
      const int64_t first_row = item % items_per_image_ * kRowsPerItem;
      for (int64_t row = first_row; row < std::min(height, first_row + kRowsPerItem); ++row) {
        const Band band{item / items_per_image_, 0, row, 1};
        stager_.stage(band, buffers.tensors[slots_[0]], copy);
        gather_line(stager_.start(band, buffers.tensors[slots_[0]], copy),
                    picture + (band.image * height + row) * line_bytes);
      }
    }
  }

 private:
  int64_t square_pixels() const { return squares_[1].stride * squares_[2].stride; }

  Convolution deep_shape(Convolution deep) const {
    deep.input_slot = 0;
    deep.output_slot = 1;
    deep.residual_slot = deep.residual != nullptr ? 2 : -1;
    deep.inputs = std::ssize(channels_);
    deep.planar = false;
    deep.padding = LS_PAD_ZERO;
    deep.input = {
        4, {deep.batch, deep.inputs, squares_[1].outputs, squares_[2].outputs}, LS_CHANNELS_LAST, deep.input.format};
    deep.input.format.element = element_;
    for (const int index : {1, 2}) {
      WindowAxis& axis = deep.axes[index];
      const int64_t kernel = deep_kernel(axis);
      axis = {squares_[index].outputs, axis.outputs, 1, 0, kernel, adjacent_taps(kernel), axis.outputs};
    }
    return deep;
  }

  std::vector<float> deep_weights(const Convolution& convolution) const {
    const WindowAxis& axis = convolution.axes[1];
    const int64_t kernel = deep_kernel(axis);
    std::vector<float> row(convolution.product.weights.columns);
    std::vector<float> weights;
    for (int64_t output = 0; output < convolution.outputs; ++output) {
      kit::unpack_row(convolution.product.weights, output, row.data());
      for (const Operand& channel : channels_) {
        const int64_t within = channel.column % square_pixels();
        const float* filter = &row[channel.column / square_pixels() * convolution.taps()];
        for (int64_t y = within / axis.stride; y < kernel * axis.stride; y += axis.stride) {
          for (int64_t x = within % axis.stride; x < kernel * axis.stride; x += axis.stride) {
            weights.push_back(y < axis.kernel && x < axis.kernel ? filter[y * axis.kernel + x] : 0);
          }
        }
      }
    }
    return weights;
  }

  void gather_line(const uint8_t* input, uint8_t* line) const {
    const int64_t run_bytes = run_length_ * element_bytes_;
    for (int64_t channel = 0; channel < std::ssize(channels_); channel += run_length_) {
      const uint8_t* from = input + channels_[channel].position * element_bytes_;
      uint8_t* to = line + channel * element_bytes_;
      // A constant length makes each copy a single move.
      if (run_bytes == 4) {
        copy_runs(from, to, std::integral_constant<int64_t, 4>());
      } else if (run_bytes == 8) {
        copy_runs(from, to, std::integral_constant<int64_t, 8>());
      } else if (run_bytes == 16) {
        copy_runs(from, to, std::integral_constant<int64_t, 16>());
      } else {
        copy_runs(from, to, run_bytes);
      }
    }
  }

  template <typename Length>
  void copy_runs(const uint8_t* from, uint8_t* to, Length bytes) const {
    const int64_t pitch = std::ssize(channels_) * element_bytes_;
    for (const int32_t offset : square_offsets_) {
      std::memcpy(to, from + offset, bytes);
      to += pitch;
    }
  }

  std::array<int, 3> slots_;  ///< input, output and residual
  ls_element element_;
  int64_t element_bytes_;
  std::array<WindowAxis, 3> squares_;
  Stager stager_;
  std::vector<int32_t> square_offsets_;
  std::vector<Operand> channels_;  ///< where in a square each channel of the new picture lies
  int64_t run_length_;             ///< so many of them lie side by side
  int64_t items_per_image_;
  KernelPointer inner_;
  Scratch<uint8_t> picture_;
};

}  // namespace

bool suits_space_to_depth(const Convolution& convolution) {
  const WindowAxis& height = convolution.axes[1];
  const WindowAxis& width = convolution.axes[2];
  const ls_weights& weights = convolution.product.weights;
  return convolution.input.rank == 4 && convolution.groups == 1 && convolution.padding == LS_PAD_ZERO &&
         convolution.input.format.element != LS_BIT && (weights.bits < 16 || weights.zero == nullptr) &&
         height.stride > 1 && height.stride == width.stride && height.kernel == width.kernel &&
         height.extent(1) == height.kernel && width.extent(1) == width.kernel && deep_kernel(height) >= 3 &&
         convolution.inputs * height.stride * width.stride <= kMostDeepChannels;
}

KernelPointer through_space_to_depth(const Convolution& convolution,
                                     const std::function<KernelPointer(const Convolution& deep)>& make_kernel) {
  auto kernel = std::make_unique<SpaceToDepth>(convolution);
  return kernel->attach(convolution, make_kernel) ? std::move(kernel) : nullptr;
}

}  // namespace layerscope::cpu
