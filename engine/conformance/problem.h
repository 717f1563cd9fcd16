#pragma once

#include <layerscope/plugin.h>

#include <cstddef>
#include <string>
#include <vector>

namespace layerscope::conformance {

using Sizes = std::vector<int64_t>;
/// A tensor's elements in row-major order, whatever its layout: codes if it has them, otherwise values.
using Elements = std::vector<float>;

/// A chain of layers with its data. It owns every array that its structures point to.
class Problem {
 public:
  Problem() = default;
  Problem(Problem&&) = default;
  Problem(const Problem&) = delete;
  Problem& operator=(Problem&&) = default;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  std::vector<ls_tensor> tensors;
  std::vector<ls_layer> layers;
  /// For each tensor: an input's elements, or the reference's results.
  std::vector<Elements> elements;
  /// For each tensor: how far a result may lie from the reference's before it is encoded. 0 asks for the same bits.
  std::vector<float> tolerances;

  template <typename Value>
  const Value* keep(const std::vector<Value>& values) {
    const auto* bytes = reinterpret_cast<const std::byte*>(values.data());
    return reinterpret_cast<const Value*>(arrays_.emplace_back(bytes, bytes + values.size() * sizeof(Value)).data());
  }

  int add_tensor(const Sizes& shape, const ls_format& format = {LS_F32}, Elements given = {});
  void add_layer(ls_layer layer, const std::vector<int32_t>& inputs, const std::vector<int32_t>& outputs);

  ls_format codes(ls_element element, int32_t lowest, int32_t highest, const std::vector<float>& scales,
                  const std::vector<int32_t>& zeros, int axis = 0);
  /// Packs `values`, which are codes for an encoding that has them.
  ls_weights weights(ls_weight_encoding encoding, int bits, int64_t rows, const Elements& values);

  Sizes shape(int tensor) const;
  /// The tensor's elements, decoded.
  Elements values(int tensor) const;

  /// Inverts every kept byte, so that a kernel that still reads the problem goes wrong. A second call restores them.
  void invert_arrays();

 private:
  std::vector<std::vector<std::byte>> arrays_;
};

/// The index along the format's axis of the element at a row-major position; 0 if the format has one scale.
int64_t channel_at(const ls_tensor& tensor, int64_t position);

/// Every layer with its main settings and its tensors, on one line.
std::string describe(const Problem& problem);

}  // namespace layerscope::conformance
