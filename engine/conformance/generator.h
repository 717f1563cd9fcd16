#pragma once

#include "engine/conformance/problem.h"
#include "engine/conformance/random.h"

namespace layerscope::conformance {

/// A kind of number format. Tuned kernels specialise on these, so most problems stay within one.
enum class Family { Fp32, Bf16, Fp16, Int8, Narrow, Int16, Wide, Sign, Bit };

inline bool has_codes(Family family) { return family >= Family::Int8; }

/// Values of a format's `axis` request, beside an axis itself.
inline constexpr int kOneScale = -1;
inline constexpr int kAnyAxis = -2;

/// What an fp32 sum may be off by, as a share of the sum of its terms' magnitudes.
inline constexpr float kSumError = 0x1p-18F;

/// Builds a random problem layer by layer. It runs the reference as it goes, and fits each format to the values that
/// reach it.
class Generator {
 public:
  explicit Generator(uint64_t seed);

  Random random;
  Problem problem;
  /// The family of most of this problem's tensors.
  Family family;

  Family any_family();
  /// Mostly `family`.
  Family next_family();

  /// Of that rank, or of any for 0. Usually a few thousand elements.
  Sizes shape(int rank = 0);
  ls_axes axes(int rank);
  /// Any kind.
  ls_activation activation();
  /// A kind that stretches no error by more than a factor of 1.2, and often the identity.
  ls_activation smooth_activation();

  /// A format for `values`. It may have a scale for each index along `axis`.
  ls_format fit(Family kind, const Sizes& shape, const Elements& values, int axis = kAnyAxis);

  /// An input in either layout, holding `values` as nearly as its format can.
  int input(const Sizes& shape, const ls_format& format, const Elements& values);
  /// An input of values up to a few units either side of zero.
  int input(const Sizes& shape, Family kind, int axis = kAnyAxis);
  int input(const Sizes& shape) { return input(shape, next_family()); }
  /// Like `input`, but a float one may hold infinities, NaN, huge and tiny numbers and rounding ties.
  int awkward_input(const Sizes& shape);

  /// Adds a layer with fp32 outputs, runs it, and returns its first output.
  int append(const ls_layer& layer, const std::vector<int32_t>& inputs, const std::vector<Sizes>& shapes,
             float tolerance = 0);
  /// Gives an output of the last layer another format, and runs the layer again.
  void reformat(int tensor, const ls_format& format);
  /// `append`, then `reformat` to fitted formats.
  int finish(const ls_layer& layer, const std::vector<int32_t>& inputs, const std::vector<Sizes>& shapes,
             float tolerance = 0);
  /// Like `finish`, but often keeps the first input's format, as layers that only move data do.
  int finish_like_input(const ls_layer& layer, const std::vector<int32_t>& inputs, const Sizes& shape,
                        float tolerance = 0);

  ls_layout any_layout(size_t rank) { return rank >= 3 && random.one_in(2) ? LS_CHANNELS_LAST : LS_PLAIN; }
  bool holds_codes(int tensor) const;
  /// The largest finite magnitude among a tensor's values.
  float magnitude(int tensor) const;
  /// How far a kernel's decoded elements may lie from the reference's.
  float uncertainty(int tensor) const;
  /// The tolerance of a sum of `terms` of a tensor's elements: none if they are codes.
  float sum_tolerance(int tensor, float terms) const {
    return holds_codes(tensor) ? 0 : kSumError * terms * magnitude(tensor);
  }

 private:
  ls_format code_range(Family kind);
  void run_last_layer();
};

int64_t count_of(const Sizes& shape);

}  // namespace layerscope::conformance
