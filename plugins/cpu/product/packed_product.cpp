#include "product/packed_product.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace layerscope::cpu {
namespace {

/// 2 × 120 products of 32768 × 257 fit an int32.
constexpr int64_t kWideStretch = 120;

/// Puts the weights that meet each operand of each step into words, as the tile reads them.
template <typename Element, typename Weight, typename Narrow>
void fill_elements(const std::vector<Weight>& weights, uint32_t* words, Narrow narrow) {
  std::ranges::transform(weights, reinterpret_cast<Element*>(words), narrow);
}

void fill_words(Arithmetic arithmetic, bool /*wide*/, const std::vector<float>& weights, uint32_t* words) {
  if (arithmetic == Arithmetic::Float) return fill_elements<float>(weights, words, std::identity());
  fill_elements<uint16_t>(weights, words, [](float weight) { return std::bit_cast<uint32_t>(weight) >> 16; });
}

void fill_words(Arithmetic arithmetic, bool wide, const std::vector<int32_t>& weights, uint32_t* words) {
  const auto count = std::ssize(weights);
  const int fields = steps_per_word(arithmetic);
  if (wide) {
    fill_elements<int16_t>(weights, words, [](int32_t weight) { return (weight + 128) >> 8; });
    fill_elements<int16_t>(weights, words + count / 2, [](int32_t weight) { return static_cast<int8_t>(weight); });
  } else if (arithmetic == Arithmetic::Pairs) {
    fill_elements<int16_t>(weights, words, std::identity());
  } else if (operand_element(arithmetic) == LS_BIT) {
    for (int64_t word = 0; word < count / 32; ++word) {
      uint32_t bits = 0;
      for (int bit = 0; bit < 32; ++bit) bits |= static_cast<uint32_t>(weights[word * 32 + bit] > 0) << bit;
      words[word] = bits;
    }
  } else if (fields == 1) {
    fill_elements<int8_t>(weights, words, std::identity());
  } else {
    const int bits = 8 / fields;
    for (int64_t word = 0; word < count / 4 / fields; ++word) {
      uint32_t packed = 0;
      for (int slot = 0; slot < 4 * fields; ++slot) {
        const uint32_t code = weights[word * 4 * fields + slot] & ((1 << bits) - 1);
        packed |= code << (slot % 4 * 8 + 8 - bits - slot / 4 * bits);
      }
      words[word] = packed;
    }
  }
}

/// What the tile must start from for its result to be Σ (code − zero) × weight.
int64_t starting_sum(Arithmetic arithmetic, const std::vector<int32_t>& weights, const int32_t* zeros) {
  if (arithmetic == Arithmetic::Signs) return std::ssize(weights) - std::ranges::count(weights, 0);
  if (arithmetic == Arithmetic::Flags) return std::ranges::count(weights, 1);
  int64_t sum = 0;
  for (size_t slot = 0; slot < weights.size(); ++slot) sum -= int64_t{weights[slot]} * zeros[slot];
  return sum;
}

}  // namespace

PackedProduct::PackedProduct(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic,
                             std::vector<Operand> operands, int most_vectors)
    : arithmetic_(arithmetic),
      integer_(convolution.is_integer()),
      wide_(needs_wide_sums(bounds)),
      group_bytes_(convolution.inputs / convolution.groups * kit::element_bits(operand_element(arithmetic)) / 8),
      panels_(cut_into_panels(convolution.outputs, convolution.groups, most_vectors)),
      initial_(convolution.outputs),
      wide_initial_(wide_ ? convolution.outputs + kLanes : 0) {
  const std::vector<int32_t> columns = assign_steps(std::move(operands));
  words_per_row_ = std::ssize(step_offsets_) / steps_per_word(arithmetic) * (wide_ ? 2 : 1);
  words_ = WeightWords(panel_start(panels_.back()) + panels_.back().padded_width() * words_per_row_);
  integer_ ? pack<int32_t>(convolution, columns) : pack<float>(convolution, columns);
  for (int vectors = 1; vectors <= kPanelVectors; ++vectors) tiles_[vectors] = tile_function(arithmetic, vectors);
}

/// Covers the operands with as few words as possible. Returns the column for each place in each word, or −1.
std::vector<int32_t> PackedProduct::assign_steps(std::vector<Operand> operands) {
  const int64_t per_word = operands_per_word(arithmetic_);
  std::ranges::sort(operands, {}, &Operand::position);
  std::vector<int32_t> columns;
  int64_t word_start = -per_word;
  for (const Operand& operand : operands) {
    if (operand.position >= word_start + per_word) {
      word_start = operand.position;
      step_offsets_.push_back(static_cast<int32_t>(word_start * 4 / per_word));
      columns.resize(columns.size() + per_word, -1);
    }
    columns[columns.size() - per_word + operand.position - word_start] = static_cast<int32_t>(operand.column);
  }
  step_offsets_.resize(round_up(std::ssize(step_offsets_), steps_per_word(arithmetic_)));
  columns.resize(step_offsets_.size() * per_word, -1);
  return columns;
}

template <typename Weight>
void PackedProduct::pack(const Convolution& convolution, const std::vector<int32_t>& columns) {
  const ls_weights& source = convolution.product.weights;
  const ls_format& input = convolution.input.format;
  const int64_t taps = convolution.taps();
  std::vector<Weight> row_after_zero(source.columns + 1);  // Column −1 reads the zero.
  Weight* row = row_after_zero.data() + 1;
  std::vector<Weight> ordered(columns.size());
  std::vector<int32_t> zeros(columns.size());
  const int64_t pitch = words_per_row_ + kLanes;
  Buffer<uint32_t> lanes(kLanes * pitch);

  int64_t zeros_group = -1;
  for (const Panel& panel : panels_) {
    if (integer_ && std::exchange(zeros_group, panel.group) != panel.group) {
      std::ranges::transform(columns, zeros.begin(), [&](int32_t column) {
        return kit::zero_of(input, (panel.group * source.columns + std::max(column, 0)) / taps) +
               operand_shift(input, operand_element(arithmetic_));
      });
    }
    for (int64_t first = 0; first < panel.width; first += kLanes) {
      const int64_t count = std::min(kLanes, panel.width - first);
      for (int64_t lane = 0; lane < count; ++lane) {
        const int64_t output = panel.channel + first + lane;
        kit::unpack_row(source, output, row);
        std::ranges::transform(columns, ordered.begin(), [row](int32_t column) { return row[column]; });
        fill_words(arithmetic_, wide_, ordered, &lanes[lane * pitch]);
        if constexpr (std::is_integral_v<Weight>) {
          const int64_t start = starting_sum(arithmetic_, ordered, zeros.data()) + convolution.product.bias[output];
          // It may wrap, as the sums may on their way: only the total has to fit.
          initial_[output] = wide_ ? 0 : static_cast<int32_t>(start);
          if (wide_) wide_initial_[output] = static_cast<double>(start);
        }
      }
      interleave_rows(lanes.data(), pitch, count, words_per_row_, &words_[panel_start(panel) + first],
                      panel.padded_width());
    }
  }
}

PackedProduct::Lookahead PackedProduct::lookahead(const Panel& panel, int64_t rows) const {
  const int64_t words = panel.padded_width() * words_per_row_;
  // A single tile is as fast as memory already, and the processor sees that it reads straight ahead.
  if (rows <= tile_rows(panel.vectors)) return {};
  return {reinterpret_cast<const char*>(&words_[panel_start(panel) + words]),
          prefetch_pace(words * 4, words_per_row_, rows, panel.vectors)};
}

PackedProduct::Lookahead PackedProduct::lookahead_at(const Panel& panel, int64_t done, int64_t rows) const {
  Lookahead ahead = lookahead(panel, rows);
  ahead.next += ahead.pace * words_per_row_ * done / tile_rows(panel.vectors, words_per_row_);
  return ahead;
}

TileJob PackedProduct::next_job(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows,
                                uint32_t* sums, Lookahead& lookahead) const {
  const TileJob job{input + panel.group * group_bytes_,
                    row_offsets,
                    rows,
                    step_offsets_.data(),
                    std::ssize(step_offsets_),
                    &words_[panel_start(panel)],
                    &initial_[panel.channel],
                    sums,
                    panel.padded_width(),
                    lookahead.next,
                    lookahead.pace};
  lookahead.next += lookahead.pace * job.steps * divide_up(rows, tile_rows(panel.vectors, job.steps));
  return job;
}

void PackedProduct::multiply(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows,
                             uint32_t* sums, Lookahead& lookahead) const {
  const TileJob job = next_job(panel, input, row_offsets, rows, sums, lookahead);
  wide_ ? multiply_wide(panel, job) : tiles_[panel.vectors](job);
}

void PackedProduct::multiply_and_end(const Panel& panel, const uint8_t* input, const int32_t* row_offsets, int64_t rows,
                                     const FloatEnding& ending, float* results, int64_t pitch,
                                     Lookahead& lookahead) const {
  TileJob job = next_job(panel, input, row_offsets, rows, reinterpret_cast<uint32_t*>(results), lookahead);
  job.sums_pitch = pitch;
  job.ending = &ending;
  tiles_[panel.vectors](job);
}

void PackedProduct::multiply_wide(const Panel& panel, TileJob job) const {
  const int64_t width = panel.padded_width();
  const int64_t count = job.rows * width;
  const int64_t steps = job.steps;
  const uint32_t* weights = job.weights;
  alignas(LS_ALIGNMENT) std::array<double, kBlockRows * kPanelWidth> totals;
  for (int64_t row = 0; row < job.rows; ++row) std::copy_n(&wide_initial_[panel.channel], width, &totals[row * width]);

  const auto* parts = reinterpret_cast<const int32_t*>(job.sums);
  for (int64_t first = 0; first < steps; first += kWideStretch) {
    job.step_offsets = &step_offsets_[first];
    job.steps = std::min(kWideStretch, steps - first);
    for (const bool low : {false, true}) {
      job.weights = weights + ((low ? steps : 0) + first) * width;
      tiles_[panel.vectors](job);
      const double factor = low ? 1 : 256;
      for (int64_t index = 0; index < count; ++index) totals[index] += parts[index] * factor;
    }
  }
  std::copy_n(totals.data(), count, reinterpret_cast<float*>(job.sums));
}

}  // namespace layerscope::cpu
