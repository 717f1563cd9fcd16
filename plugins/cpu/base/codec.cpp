#include "base/codec.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace layerscope::cpu {
namespace {

constexpr int64_t kWordBits = 32;

/// Scales, or their reciprocals, as factors, and zero points as terms.
AxisTable format_table(const ls_tensor& tensor, bool reciprocal) {
  const ls_format& format = tensor.format;
  if (!kit::has_codes(format)) return {};
  std::vector<float> factors(format.count);
  std::vector<float> zeros(format.count);
  for (int32_t index = 0; index < format.count; ++index) {
    factors[index] = reciprocal ? 1.0F / format.scale[index] : format.scale[index];
    zeros[index] = static_cast<float>(kit::zero_of(format, index));
  }
  return {tensor, format.axis, format.count, factors.data(), zeros.data()};
}

/// Rows of whole words have no filling, so they can count as one.
int64_t unfilled_length(const ls_tensor& tensor) {
  return kit::row_length(tensor) % kWordBits == 0 ? kit::element_count(tensor) : kit::row_length(tensor);
}

/// Calls `visit(done, bit, length, ends_row)` for each part of a run of packed bits that lies in one row.
template <typename Visit>
void for_each_bit_row(int64_t position, int64_t count, int64_t row_length, Visit visit) {
  if (count == 0) return;
  const int64_t pitch = round_up(row_length, kWordBits);
  int64_t row = position / row_length;
  int64_t column = position % row_length;
  for (int64_t done = 0; done < count; ++row, column = 0) {
    const int64_t length = std::min(count - done, row_length - column);
    visit(done, row * pitch + column, length, column + length == row_length);
    done += length;
  }
}

/// Another thread may own the rest of a word.
void write_bits(uint32_t& word, uint32_t bits, uint32_t owned) {
  if (owned == ~0U) {
    word = bits;
    return;
  }
  const std::atomic_ref shared(word);
  shared.fetch_and(~owned, std::memory_order_relaxed);
  shared.fetch_or(bits, std::memory_order_relaxed);
}

}  // namespace

Decoder::Decoder(const ls_tensor& tensor)
    : element_(tensor.format.element),
      lowest_(static_cast<float>(tensor.format.lowest)),
      row_length_(unfilled_length(tensor)),
      table_(format_table(tensor, false)) {}

Decoder Decoder::unscaled(ls_tensor tensor) {
  const std::vector<float> ones(kit::has_codes(tensor.format) ? tensor.format.count : 0, 1.0F);
  tensor.format.scale = ones.data();
  return Decoder(tensor);
}

void Decoder::decode(const void* data, int64_t position, int64_t count, float* values) const {
  switch (element_) {
    case LS_F32:
      return decode_elements<LS_F32>(data, position, count, values);
    case LS_BF16:
      return decode_elements<LS_BF16>(data, position, count, values);
    case LS_F16:
      return decode_elements<LS_F16>(data, position, count, values);
    case LS_U8:
      return decode_elements<LS_U8>(data, position, count, values);
    case LS_I16:
      return decode_elements<LS_I16>(data, position, count, values);
    case LS_BIT:
      return decode_bits(data, position, count, values);
  }
}

template <ls_element kElement>
void Decoder::decode_elements(const void* data, int64_t position, int64_t count, float* values) const {
  for (int64_t done = 0; done < count;) {
    const Reader<kElement> read = reader<kElement>(data, position + done);
    const int64_t length = std::min(count - done, read.table.length);
    generate(values + done, length, read);
    done += length;
  }
}

void Decoder::decode_bits(const void* data, int64_t position, int64_t count, float* values) const {
  const Floats clear = splat(lowest_);
  for_each_bit_row(position, count, row_length_, [&](int64_t start, int64_t bit, int64_t row_part, bool /*ends_row*/) {
    for (int64_t done = 0; done < row_part;) {
      const AxisTable::Run table = table_.at(position + start + done);
      const int64_t length = std::min(row_part - done, table.length);
      generate(values + start + done, length, [=](int64_t index) {
        return hn::IfThenElse(mask_of(load_bits(data, bit + done + index)), splat(1.0F), clear) * table.factor(index);
      });
      done += length;
    }
  });
}

Encoder::Encoder(const ls_tensor& tensor, kit::Scaling scaling)
    : element_(tensor.format.element),
      divides_(scaling == kit::Scaling::Divide),
      lowest_(static_cast<float>(tensor.format.lowest)),
      highest_(static_cast<float>(tensor.format.highest)),
      row_length_(unfilled_length(tensor)),
      table_(format_table(tensor, !divides_)) {}

void Encoder::encode(const float* values, void* data, int64_t position, int64_t count) const {
  switch (element_) {
    case LS_F32:
      if (values == static_cast<float*>(data) + position) return;
      return encode_elements<LS_F32>(values, data, position, count);
    case LS_BF16:
      return encode_elements<LS_BF16>(values, data, position, count);
    case LS_F16:
      return encode_elements<LS_F16>(values, data, position, count);
    case LS_U8:
      if (divides_) return encode_elements<LS_U8, kit::Scaling::Divide>(values, data, position, count);
      return encode_elements<LS_U8>(values, data, position, count);
    case LS_I16:
      if (divides_) return encode_elements<LS_I16, kit::Scaling::Divide>(values, data, position, count);
      return encode_elements<LS_I16>(values, data, position, count);
    case LS_BIT:
      return encode_bits(values, data, position, count);
  }
}

template <ls_element kElement, kit::Scaling kScaling>
void Encoder::encode_elements(const float* values, void* data, int64_t position, int64_t count) const {
  for (int64_t done = 0; done < count;) {
    const auto write = writer<kElement, kScaling>(data, position + done);
    const int64_t length = std::min(count - done, write.table.length);
    for (int64_t index = 0; index < length; index += kLanes) write(load(values + done + index), index, length - index);
    done += length;
  }
}

/// The bits of `count` values from `index` on, which are no more than a word holds.
uint32_t Encoder::word_of(const float* values, const AxisTable::Run& table, int64_t index, int64_t count) const {
  uint32_t word = 0;
  for (int64_t lane = 0; lane < count; lane += kLanes) {
    const Floats value = load(values + index + lane);
    if (lowest_ < 0) {
      word |= bits_of(value >= splat(0.0F)) << lane;
    } else {
      const Floats factor = table.factor(index + lane);
      word |= bits_of((divides_ ? value / factor : value * factor) > splat(0.5F)) << lane;
    }
  }
  return word & ~0U >> (kWordBits - count);
}

void Encoder::encode_bits(const float* values, void* data, int64_t position, int64_t count) const {
  auto* words = static_cast<uint32_t*>(data);
  for_each_bit_row(position, count, row_length_,
                   [&](int64_t start, int64_t first_bit, int64_t row_part, bool ends_row) {
                     for (int64_t done = 0; done < row_part;) {
                       const AxisTable::Run table = table_.at(position + start + done);
                       const int64_t length = std::min(row_part - done, table.length);
                       for (int64_t index = 0; index < length;) {
                         const int64_t bit = first_bit + done + index;
                         const int64_t shift = bit % kWordBits;
                         const int64_t part = std::min(length - index, kWordBits - shift);
                         // Whoever writes a row's last element also clears its filling.
                         const int64_t owned = ends_row && done + index + part == row_part ? kWordBits - shift : part;
                         write_bits(words[bit / kWordBits], word_of(values + start + done, table, index, part) << shift,
                                    ~0U >> (kWordBits - owned) << shift);
                         index += part;
                       }
                       done += length;
                     }
                   });
}

}  // namespace layerscope::cpu
