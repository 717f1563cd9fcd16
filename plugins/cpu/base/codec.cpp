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

bool has_exact_reciprocals(const ls_format& format) {
  return kit::has_codes(format) && std::all_of(format.scale, format.scale + format.count,
                                               [](float scale) { return double{1.0F / scale} * scale == 1; });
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

/// Writes `count` bits of one row from `bit` on. `is_set(index)` gives those of a vector.
template <typename IsSet>
HWY_INLINE void write_run(uint32_t* words, int64_t bit, int64_t count, bool ends_row, IsSet is_set) {
  const auto word_at = [&](int64_t index) {
    uint32_t word = 0;
#pragma GCC unroll 8
    for (int64_t lane = 0; lane < kWordBits; lane += kLanes) word |= bits_of(is_set(index + lane)) << lane;
    return word;
  };
  const auto write_part = [&](uint32_t& word, int64_t index, int64_t shift, int64_t part) {
    // Whoever writes a row's last element also clears its filling.
    const int64_t owned = ends_row && index + part == count ? kWordBits - shift : part;
    write_bits(word, (word_at(index) & ~0U >> (kWordBits - part)) << shift, ~0U >> (kWordBits - owned) << shift);
  };
  uint32_t* word = words + bit / kWordBits;
  int64_t index = std::min(count, -bit & (kWordBits - 1));
  if (index > 0) write_part(*word++, 0, bit % kWordBits, index);
  for (; index + kWordBits <= count; index += kWordBits) *word++ = word_at(index);
  if (index < count) write_part(*word, index, 0, count - index);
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
      divides_(scaling == kit::Scaling::Divide && !has_exact_reciprocals(tensor.format)),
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

void Encoder::encode_bits(const float* values, void* data, int64_t position, int64_t count) const {
  auto* words = static_cast<uint32_t*>(data);
  if (lowest_ < 0) {
    return for_each_bit_row(position, count, row_length_, [=](int64_t start, int64_t bit, int64_t part, bool ends_row) {
      write_run(words, bit, part, ends_row,
                [from = values + start](int64_t index) { return load(from + index) >= splat(0.0F); });
    });
  }
  for_each_bit_row(position, count, row_length_, [&](int64_t start, int64_t bit, int64_t part, bool ends_row) {
    for (int64_t done = 0; done < part;) {
      const AxisTable::Run table = table_.at(position + start + done);
      const int64_t length = std::min(part - done, table.length);
      write_run(words, bit + done, length, ends_row && done + length == part, [&](int64_t index) {
        const Floats value = load(values + start + done + index);
        return (divides_ ? value / table.factor(index) : value * table.factor(index)) > splat(0.5F);
      });
      done += length;
    }
  });
}

}  // namespace layerscope::cpu
