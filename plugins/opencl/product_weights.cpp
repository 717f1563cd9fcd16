#include "product_weights.h"

#include <layerscope/weights.h>

#include <bit>

namespace layerscope::opencl {
namespace {

int channels_in_word(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::Bits) return 32;
  return arithmetic == Arithmetic::Bytes ? 4 : 1;
}

/// A row's weights as code − zero, or as the bits of floats.
class RowReader {
 public:
  explicit RowReader(const ls_weights& weights)
      : weights_(weights), floats_(weights.columns), words_(weights.columns) {}

  const std::vector<int32_t>& operator()(int64_t row) {
    if (kit::has_codes(weights_)) {
      kit::unpack_row(weights_, row, words_.data());
    } else {
      kit::unpack_row(weights_, row, floats_.data());
      std::ranges::transform(floats_, words_.begin(), [](float value) { return std::bit_cast<int32_t>(value); });
    }
    return words_;
  }

 private:
  const ls_weights& weights_;
  std::vector<float> floats_;
  std::vector<int32_t> words_;
};

/// A channel's zero point among the bytes that kernels stage, where bits are their codes plus one.
int32_t staged_zero(const ls_format& input, int64_t channel) {
  return input.element == LS_BIT ? 1 : kit::zero_of(input, channel);
}

void add_zero_words(KernelBuilder& builder, Product& parameters) {
  const int64_t bytes_in_group = divide_up(parameters.group_inputs, 4) * 4;
  std::vector<uint8_t> zeros(parameters.groups * bytes_in_group);
  for (int channel = 0; channel < parameters.groups * parameters.group_inputs; ++channel) {
    zeros[channel / parameters.group_inputs * bytes_in_group + channel % parameters.group_inputs] =
        static_cast<uint8_t>(staged_zero(builder.input().format, channel));
  }
  parameters.zero_words = builder.add_table(zeros.data(), std::ssize(zeros));
}

void add_taps(KernelBuilder& builder, int word_channels, Product& parameters) {
  const Window& window = parameters.window;
  std::vector<std::array<int32_t, 4>> taps;
  for (int z = 0; z < window.kernel_size[0]; ++z) {
    for (int y = 0; y < window.kernel_size[1]; ++y) {
      for (int x = 0; x < window.kernel_size[2]; ++x) {
        for (int channel = 0; channel < parameters.group_inputs; channel += word_channels) {
          taps.push_back({z * window.dilation[0], y * window.dilation[1], x * window.dilation[2], channel});
        }
      }
    }
  }
  parameters.words = static_cast<int>(taps.size());
  parameters.taps = builder.add_table(taps.data(), std::ssize(taps));
}

}  // namespace

Arithmetic arithmetic_for(const ls_product& product, const ls_format& input, const Product& parameters,
                          bool depthwise) {
  const ls_weights& weights = product.weights;
  if (!kit::has_codes(weights)) return Arithmetic::Floats;
  if (input.element == LS_I16) return Arithmetic::Wide;
  RowReader read(weights);
  for (int64_t row = 0; row < weights.rows; ++row) {
    int64_t magnitudes = 0;
    for (const int32_t weight : read(row)) {
      if (weight < INT8_MIN || weight > INT8_MAX) return Arithmetic::Wide;
      magnitudes += std::abs(weight);
    }
    // Once for the codes, and once for the zero points in the bias.
    if (2 * magnitudes * UINT8_MAX + std::abs(int64_t{product.bias[row]}) > INT32_MAX) return Arithmetic::Wide;
  }
  const bool groups_start_words = parameters.groups == 1 || parameters.group_inputs % 32 == 0;
  const bool counts_bits = input.element == LS_BIT && weights.encoding == LS_WEIGHTS_SIGN && groups_start_words;
  return counts_bits && !depthwise ? Arithmetic::Bits : Arithmetic::Bytes;
}

std::vector<int64_t> add_panels(KernelBuilder& builder, const ls_weights& weights, Arithmetic arithmetic,
                                Product& parameters) {
  const int word_channels = channels_in_word(arithmetic);
  const int bits = 32 / word_channels;
  const ls_format& input = builder.input().format;
  add_taps(builder, word_channels, parameters);
  if (arithmetic == Arithmetic::Bytes) add_zero_words(builder, parameters);
  parameters.reads_whole_words = arithmetic == Arithmetic::Bytes
                                     ? input.element == LS_U8 && parameters.group_inputs % 4 == 0
                                     : input.element == LS_F32;

  const int64_t taps = weights.columns / parameters.group_inputs;
  const int64_t tap_words = parameters.words / taps;
  const int64_t panels = divide_up(parameters.group_outputs, kPanelColumns);
  const int64_t panel_words = int64_t{parameters.words} * kPanelColumns;
  parameters.weights = builder.add_words(parameters.groups * panels * panel_words);
  std::vector<int64_t> corrections(weights.rows);
  RowReader read(weights);
  for (int64_t row = 0; row < weights.rows; ++row) {
    const int64_t group = row / parameters.group_outputs;
    const int64_t column = row % parameters.group_outputs;
    int32_t* words = builder.words(parameters.weights) + (group * panels + column / kPanelColumns) * panel_words +
                     column % kPanelColumns;
    const int32_t* weight = read(row).data();
    for (int channel = 0; channel < parameters.group_inputs; ++channel) {
      const int64_t zero =
          arithmetic == Arithmetic::Bytes ? staged_zero(input, group * parameters.group_inputs + channel) : 0;
      const int64_t word = channel / word_channels;
      const int shift = channel % word_channels * bits;
      for (int64_t tap = 0; tap < taps; ++tap, ++weight) {
        const uint32_t field =
            bits == 1 ? uint32_t{*weight > 0} : static_cast<uint32_t>(*weight) & UINT32_MAX >> (32 - bits);
        words[(tap * tap_words + word) * kPanelColumns] |= static_cast<int32_t>(field << shift);
        corrections[row] -= zero * *weight;
      }
    }
  }
  return corrections;
}

std::vector<int64_t> add_filters(KernelBuilder& builder, const ls_weights& weights, Product& parameters) {
  const int64_t inputs = parameters.group_inputs;
  const int64_t taps = weights.columns / inputs;
  parameters.weights = builder.add_words(weights.rows * weights.columns);
  int32_t* words = builder.words(parameters.weights);
  RowReader read(weights);
  for (int64_t row = 0; row < weights.rows; ++row) {
    const std::vector<int32_t>& filter = read(row);
    for (int64_t column = 0; column < weights.columns; ++column) {
      words[(column % taps * inputs + column / taps) * weights.rows + row] = filter[column];
    }
  }
  return std::vector<int64_t>(weights.rows);
}

}  // namespace layerscope::opencl
