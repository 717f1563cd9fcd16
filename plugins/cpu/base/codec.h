#pragma once

#include <layerscope/plugin.h>
#include <layerscope/tensor_layout.h>

#include <cstdint>

#include "base/axis_table.h"
#include "base/elements.h"

/// Runs of a tensor in any format, to and from floats. A run is any range of positions, which count elements in memory
/// order without the filling of packed rows. Arrays of floats must be followed by readable slack.
namespace layerscope::cpu {

/// Decodes a vector at a time, for `table.length` elements. Not for LS_BIT.
template <ls_element kElement>
struct Reader {
  const Stored<kElement>* elements;
  AxisTable::Run table;

  HWY_INLINE Floats operator()(int64_t index) const {
    const Floats stored = load_elements<kElement>(elements + index);
    if constexpr (kElement == LS_U8 || kElement == LS_I16) return (stored - table.term(index)) * table.factor(index);
    return stored;
  }
};

/// Encodes a vector at a time, for `table.length` elements. Not for LS_BIT.
template <ls_element kElement, kit::Scaling kScaling = kit::Scaling::Multiply>
struct Writer {
  Stored<kElement>* elements;
  AxisTable::Run table;
  Floats lowest;  ///< both plus kRoundingShift
  Floats highest;

  /// The bits of each lane's code plus kRoundingShift. Steps too large to round this way saturate all the same.
  HWY_INLINE Ints shifted_codes(Floats values, int64_t index) const {
    const Floats steps = kScaling == kit::Scaling::Divide ? values / table.factor(index) : values * table.factor(index);
    const Floats raised = greater_of(steps + splat(kRoundingShift) + table.term(index), lowest);
    // Positive floats are ordered as their bits are, and the integer units have less to do here.
    if constexpr (HWY_TARGET != HWY_EMU128) return hn::Min(hn::BitCast(kInts, raised), hn::BitCast(kInts, highest));
    return hn::BitCast(kInts, lesser_of(raised, highest));
  }

  HWY_INLINE void operator()(Floats values, int64_t index, int64_t count) const {
    if constexpr (kElement == LS_U8 || kElement == LS_I16) {
      store_narrowed(shifted_codes(values, index), elements + index, count);
    } else {
      store_floats<kElement>(values, elements + index, count);
    }
  }
};

class Decoder {
 public:
  explicit Decoder(const ls_tensor& tensor);
  /// One that gives code − zero, or floats as they are.
  static Decoder unscaled(ls_tensor tensor);

  ls_element element() const { return element_; }
  /// Its factors are scales, and its terms zero points.
  const AxisTable& table() const { return table_; }

  void decode(const void* data, int64_t position, int64_t count, float* values) const;

  /// The run's floats: in the tensor itself if that is fp32, else decoded into `spare`.
  const float* view(const void* data, int64_t position, int64_t count, float* spare) const {
    if (element_ == LS_F32) return static_cast<const float*>(data) + position;
    decode(data, position, count, spare);
    return spare;
  }

  template <ls_element kElement>
  Reader<kElement> reader(const void* data, int64_t position) const {
    return {static_cast<const Stored<kElement>*>(data) + position, table_.at(position)};
  }

 private:
  template <ls_element kElement>
  void decode_elements(const void* data, int64_t position, int64_t count, float* values) const;
  void decode_bits(const void* data, int64_t position, int64_t count, float* values) const;

  ls_element element_;
  float lowest_;
  int64_t row_length_;
  AxisTable table_;
};

class Encoder {
 public:
  explicit Encoder(const ls_tensor& tensor, kit::Scaling scaling = kit::Scaling::Multiply);

  ls_element element() const { return element_; }

  /// Where to compute exactly the run's floats before `encode`: in the tensor itself if that is fp32, else in `spare`.
  float* target(void* data, int64_t position, float* spare) const {
    return element_ == LS_F32 ? static_cast<float*>(data) + position : spare;
  }

  /// Threads may encode any disjoint runs at once, even within one word of bits.
  void encode(const float* values, void* data, int64_t position, int64_t count) const;

  /// Encodes `vector_at(index)` for each index of a run that starts a vector. The common elements never leave the
  /// registers; the others pass through `spare`, which `vector_at` may read at its index.
  template <typename VectorAt>
  HWY_INLINE void produce(void* data, int64_t position, int64_t count, float* spare, VectorAt vector_at) const {
    if (element_ == LS_U8 && !divides_) {
      const Writer<LS_U8> write = writer<LS_U8>(data, position);
      if (count <= write.table.length) {
        for (int64_t index = 0; index < count; index += kLanes) write(vector_at(index), index, count - index);
        return;
      }
    }
    generate(target(data, position, spare), count, vector_at);
    if (element_ != LS_F32) encode(spare, data, position, count);
  }

  /// Only for an encoder that was made for multiplying.
  template <ls_element kElement, kit::Scaling kScaling = kit::Scaling::Multiply>
  Writer<kElement, kScaling> writer(void* data, int64_t position) const {
    return {static_cast<Stored<kElement>*>(data) + position, table_.at(position), splat(lowest_ + kRoundingShift),
            splat(highest_ + kRoundingShift)};
  }

 private:
  template <ls_element kElement, kit::Scaling kScaling = kit::Scaling::Multiply>
  void encode_elements(const float* values, void* data, int64_t position, int64_t count) const;
  void encode_bits(const float* values, void* data, int64_t position, int64_t count) const;

  ls_element element_;
  bool divides_;
  float lowest_;
  float highest_;
  int64_t row_length_;
  AxisTable table_;
};

}  // namespace layerscope::cpu
