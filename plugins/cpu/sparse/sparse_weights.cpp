#include "sparse/sparse_weights.h"

#include <bit>
#include <functional>

namespace layerscope::cpu {

SparseWeights::SparseWeights(const Convolution& convolution, ls_element operand, int64_t width, int64_t most_block_rows,
                             int64_t granule)
    : width_(width),
      strips_(divide_up(convolution.outputs, width)),
      rows_(convolution.product.weights.columns),
      row_bytes_(width * kit::element_bits(operand) / 8),
      words_(strips_ * rows_ * row_bytes_ / 4),
      initial_(strips_ * width) {
  cut_blocks(convolution, most_block_rows, granule);
  if (convolution.is_integer()) std::copy_n(convolution.product.bias, convolution.outputs, initial_.data());
  if (operand == LS_F32) pack<float, float>(convolution, std::identity());
  if (operand == LS_BF16)
    pack<uint16_t, float>(convolution, [](float weight) { return std::bit_cast<uint32_t>(weight) >> 16; });
  if (operand == LS_I16) pack<int16_t, int32_t>(convolution, std::identity());
  if (operand == LS_U8) pack<int8_t, int32_t>(convolution, std::identity());
}

void SparseWeights::cut_blocks(const Convolution& convolution, int64_t most_rows, int64_t granule) {
  const int64_t even_rows = round_up(divide_up(rows_, divide_up(rows_, most_rows)), granule);
  blocks_.emplace_back();
  for (int64_t tap = 0; tap < convolution.taps(); ++tap) {
    for (int64_t channel = 0; channel < convolution.inputs;) {
      Block& block = blocks_.back();
      const int64_t room = even_rows - block.rows;
      const int64_t left = convolution.inputs - channel;
      const int64_t count = left <= room ? left : room / granule * granule;
      if (count == 0) {
        blocks_.push_back({block.first_row + block.rows});
        continue;
      }
      block.pieces.push_back({tap, channel, count});
      block.rows += count;
      channel += count;
    }
  }
}

template <typename Element, typename Weight, typename Narrow>
void SparseWeights::pack(const Convolution& convolution, Narrow narrow) {
  const int64_t taps = convolution.taps();
  const int64_t channels = convolution.inputs;
  std::vector<Weight> filter(rows_);
  // A line more than a filter, so that the transposition does not read from one set of the cache.
  const int64_t pitch = round_up(rows_, LS_ALIGNMENT) + LS_ALIGNMENT / sizeof(Element);
  std::vector<Element> filters(kSparseWidth * pitch);
  for (int64_t first = 0; first < convolution.outputs; first += kSparseWidth) {
    for (int64_t output = 0; output < kSparseWidth; ++output) {
      Element* ordered = &filters[place_in_row(output, 4 / sizeof(Element)) * pitch];
      if (first + output >= convolution.outputs) {
        std::fill_n(ordered, rows_, 0);
        continue;
      }
      kit::unpack_row(convolution.product.weights, first + output, filter.data());
      if (taps == 1) std::ranges::transform(filter, ordered, narrow);
      for (int64_t tap = 0; taps > 1 && tap < taps; ++tap) {
        for (int64_t channel = 0; channel < channels; ++channel)
          *ordered++ = static_cast<Element>(narrow(filter[channel * taps + tap]));
      }
    }
    Element* to = reinterpret_cast<Element*>(&words_[0]) + first / width_ * rows_ * width_ + first % width_;
    const Element* from = filters.data();
    for (const Element* end = from + rows_; from < end; ++from, to += width_) {
      for (int64_t place = 0; place < kSparseWidth; ++place) to[place] = from[place * pitch];
    }
  }
}

}  // namespace layerscope::cpu
