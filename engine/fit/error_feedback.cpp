#include "engine/fit/error_feedback.h"

#include <Eigen/Cholesky>
#include <array>
#include <numeric>

#include "engine/fit/matrix_product.h"
#include "engine/platform/parallel.h"
#include "engine/quantize/fixed_point.h"
#include "engine/quantize/winograd_limit.h"

namespace layerscope {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<Matrix>;
using ConstMatrixView = Eigen::Ref<const Matrix>;
using Row = Eigen::RowVectorXf;
using Eigen::Index;

/// Work is cut into pieces of fixed sizes, so that sums do not depend on the number of threads.
constexpr Index kPatchesInPiece = 512;
constexpr Index kRowsInPiece = 128;
constexpr size_t kLanesOfWork = 2;
/// Columns that take each other's errors one by one before the rest get them as a matrix product.
constexpr Index kPanel = 16;
/// Below this many multiplications, planning a kernel takes longer than Eigen does.
constexpr Index kLargeProduct = 1 << 23;

/// Shares of the mean variance and of each input's own that are added to the Gram matrix's diagonal.
constexpr float kDamping = 0.01F;
constexpr float kDampingOfChance = 0.3F;
/// Making up for earlier layers fits the samples' accidents too, so it is done only in part and where it is credible.
constexpr float kDriftTakenBack = 0.6F;
constexpr float kDoubtOfDrift = 1.5F;
constexpr float kDoubtOfMeans = 8;
/// A bias moves only outputs that are not clamped, which count as at least this share.
constexpr float kLeastResponsive = 0.1F;

/// Columns that are rounded together. The time grows with it, and with many bits there is less to gain.
Index block_columns(int bits) { return bits >= 7 ? 576 : 1152; }

Index pieces_of(Index count, Index piece) { return (count + piece - 1) / piece; }

Eigen::Map<Matrix> as_matrix(std::span<float> values, Index rows) {
  return {values.data(), rows, std::ssize(values) / rows};
}

Eigen::Map<const Matrix> as_constant_matrix(std::span<const float> values, Index rows) {
  return {values.data(), rows, std::ssize(values) / rows};
}

template <typename Source>
Tensor as_tensor(const Source& source) {
  Tensor tensor{{source.rows(), source.cols()}, std::vector<float>(source.size())};
  as_matrix(tensor.values, source.rows()) = source;
  return tensor;
}

/// sums += patches · weightsᵀ
void add_outputs(const ConstMatrixView& patches, const Matrix& weights, MatrixView sums, int threads) {
  if (patches.size() * weights.rows() < kLargeProduct) {
    sums.noalias() += patches * weights.transpose();
    return;
  }
  const Index piece = std::min(kPatchesInPiece, patches.rows());
  in_parallel(kLanesOfWork, threads, [&](size_t lane) {
    MatrixProduct product(piece, as_tensor(weights));
    for (Index first = piece * lane; first < patches.rows(); first += piece * kLanesOfWork) {
      const Index count = std::min(piece, patches.rows() - first);
      as_matrix(product.left(), piece).topRows(count) = patches.middleRows(first, count);
      sums.middleRows(first, count) += as_constant_matrix(product.multiply(), piece).topRows(count);
    }
  });
}

/// For each half of the patches, its part of the mean of [x; other] · xᵀ: the Gram matrix of x, and below it the
/// correlations with `other`.
std::array<Matrix, 2> correlate(const Matrix& x, const ConstMatrixView& other, int threads) {
  const Index rows = x.cols() + other.cols();
  std::array<Matrix, 2> sums{Matrix::Zero(rows, x.cols()), Matrix::Zero(rows, x.cols())};
  const bool large = x.size() * rows >= kLargeProduct;
  in_parallel(2, large ? threads : 1, [&](size_t half) {
    Matrix left;
    const Index end = x.rows() * (half + 1) / 2;
    for (Index first = x.rows() * half / 2; first < end; first += kPatchesInPiece) {
      const Index count = std::min(kPatchesInPiece, end - first);
      left.resize(rows, count);
      for (Index start = 0; start < count; start += kPanel) {  // in strips, which stay in the cache
        const Index strip = std::min(kPanel, count - start);
        left.block(0, start, x.cols(), strip) = x.middleRows(first + start, strip).transpose();
        left.block(x.cols(), start, other.cols(), strip) = other.middleRows(first + start, strip).transpose();
      }
      if (!large) {
        sums[half].noalias() += left * left.topRows(x.cols()).transpose();
        continue;
      }
      MatrixProduct product(rows, as_tensor(left.topRows(x.cols())));
      as_matrix(product.left(), rows) = left;
      sums[half] += as_constant_matrix(product.multiply(), rows);
    }
    sums[half] /= static_cast<float>(x.rows());
  });
  return sums;
}

/// The share of each estimate that is no chance, given its square and the square of its error (James and Stein).
Row credible_share(const Row& square, const Row& error_square, float doubt) {
  return (1 - doubt * error_square.array() / (square.array() + std::numeric_limits<float>::min())).max(0);
}

/// The columns' means, as far as they are no chance. A wrong one would shift a whole map, which pooling does not undo.
Row credible_mean(const ConstMatrixView& patches) {
  constexpr Index kFolds = 16;
  const Index folds = std::min(kFolds, patches.rows());
  Matrix means = Matrix::Zero(folds, patches.cols());
  for (Index row = 0; row < patches.rows(); ++row) means.row(row * folds / patches.rows()) += patches.row(row);
  means *= static_cast<float>(folds) / static_cast<float>(patches.rows());
  const Row mean = means.colwise().mean();
  const Row scatter =
      (means.rowwise() - mean).colwise().squaredNorm() / static_cast<float>(std::max<Index>(1, folds * (folds - 1)));
  return mean.cwiseProduct(credible_share(mean.cwiseAbs2(), scatter, kDoubtOfMeans));
}

Row centre(MatrixView patches) {
  Row mean = Row::Zero(patches.cols());
  for (Index row = 0; row < patches.rows(); ++row) mean += patches.row(row);
  mean /= static_cast<float>(patches.rows());
  for (Index row = 0; row < patches.rows(); ++row) patches.row(row) -= mean;
  return mean;
}

/// What the real weights give before the activation.
Matrix sums_of(const Product& product, const Patches& patches, int threads) {
  const auto weights = as_constant_matrix(product.weights->values, product.weights->shape[0]);
  const Index rows = weights.rows() / product.groups;
  Matrix sums = Matrix::Zero(patches.count, weights.rows());
  if (!patches.residuals.empty()) sums = as_constant_matrix(patches.residuals, patches.count);
  if (!product.bias.empty()) sums.rowwise() += as_constant_matrix(product.bias, 1).row(0);
  for (Index group = 0; group < product.groups; ++group) {
    add_outputs(as_constant_matrix(patches.inputs, patches.count).middleCols(group * weights.cols(), weights.cols()),
                weights.middleRows(group * rows, rows), sums.middleCols(group * rows, rows), threads);
  }
  return sums;
}

/// The codes that a row may use. Below 8 bits the lowest, which has no positive twin, is worth having.
struct Codes {
  explicit Codes(int bits)
      : highest(static_cast<float>(largest_code(bits))), lowest(bits > 1 && bits < 8 ? -highest - 1 : -highest) {}

  float nearest(float steps) const { return round_small(std::min(highest, std::max(lowest, steps))); }

  float highest;
  float lowest;
};

/// With few codes it pays to clip large weights, the more the quieter their inputs are.
float least_error_scale(std::span<const float> row, const Row& variance, const WeightGrid& grid) {
  const float plain = row_scale(row, grid);
  if (grid.fraction_bits || grid.winograd || grid.bits == 1 || grid.bits > 6) return plain;
  const Codes codes(grid.bits);
  float best = plain;
  float least = std::numeric_limits<float>::infinity();
  float scale = std::max(plain, summarise_row(row).largest / codes.highest);
  for (int trial = 0; trial < 16; ++trial, scale *= 0.9F) {
    const float reciprocal = 1 / scale;
    float error = 0;
#pragma omp simd reduction(+ : error)
    for (size_t column = 0; column < row.size(); ++column) {
      const float steps = row[column] * reciprocal;
      const float difference = steps - codes.nearest(steps);
      error += difference * difference * variance.data()[column];
    }
    error *= (scale / plain) * (scale / plain);
    if (error > 1.5F * least) break;
    if (error >= least) continue;
    least = error;
    best = scale;
  }
  return best;
}

/// `steps` has a row for each column of the weights, in steps of their scales, and becomes their codes. With H = L·Lᵀ
/// and e = weights − codes, the error is |Lᵀe + pull|², whose last entry depends on the last column alone.
void round_with_feedback(const Matrix& lower, int bits, Matrix pull, Matrix& steps) {
  const Codes codes(bits);
  Matrix errors(kPanel, steps.cols());
  for (Index end = steps.rows(); end > 0; end -= kPanel) {
    const Index first = std::max<Index>(0, end - kPanel);
    for (Index column = end - 1; column >= first; --column) {
      const float reciprocal = 1 / lower(column, column);
      float* values = steps.row(column).data();
      const float* pulled = pull.row(column).data();
      float* error = errors.row(column - first).data();
#pragma omp simd
      for (Index row = 0; row < steps.cols(); ++row) {
        const float wanted = values[row] + pulled[row] * reciprocal;
        const float code = bits == 1 ? std::copysign(1.0F, wanted) : codes.nearest(wanted);
        error[row] = values[row] - code;
        values[row] = code;
      }
      for (Index earlier = first; earlier < column; ++earlier) {
        pull.row(earlier) += lower(column, earlier) * errors.row(column - first);
      }
    }
    pull.topRows(first).noalias() +=
        lower.block(first, 0, end - first, first).transpose() * errors.topRows(end - first);
  }
}

/// The rows of one group. Weights and inputs are in the terms of the grid, with its input scales folded.
class GroupFit {
 public:
  /// `drift` is what the real weights lack, on these inputs, of the output that is aimed at.
  GroupFit(Matrix weights, const WeightGrid& grid, const MatrixView& inputs, const MatrixView& drift, int threads)
      : weights_(std::move(weights)),
        grid_(grid),
        inputs_(inputs),
        drift_(drift),
        threads_(threads),
        mean_input_(centre(inputs_)),
        variance_(Row::Zero(inputs.cols())),
        scales_(weights_.rows()),
        codes_(weights_.rows(), weights_.cols()) {
    centre(drift_);
    for (Index row = 0; row < inputs_.rows(); ++row) variance_ += inputs_.row(row).cwiseAbs2();
    variance_ /= static_cast<float>(inputs_.rows());
    // Inputs that were silent may wake up, so no weight is free to stray.
    floor_ = std::max(variance_.mean() * kDamping, mean_input_.cwiseAbs2().mean() * 1e-4F + 1e-20F);
  }

  bool append_to(PackedWeights& packed, Index taps) {
    if (!variance_.allFinite()) return false;
    const Row importance = variance_.array() + floor_;
    in_parallel(weights_.rows(), weights_.rows() > kRowsInPiece ? threads_ : 1, [&](size_t row) {
      scales_[row] =
          least_error_scale({weights_.row(row).data(), static_cast<size_t>(weights_.cols())}, importance, grid_);
    });
    const std::vector<Index> order = columns_by_variance(taps);
    const Index blocks = pieces_of(weights_.cols(), block_columns(grid_.bits));
    for (Index block = 0; block < blocks; ++block) {
      // Rounding runs from the last column to the first, and the loud ones go first, while others can still help them.
      const std::vector<Index> columns(order.rend() - weights_.cols() * (block + 1) / blocks,
                                       order.rend() - weights_.cols() * block / blocks);
      if (!round_block(columns, block + 1 < blocks)) return false;
    }

    std::vector<int32_t> codes(weights_.cols());
    const Eigen::Map<Eigen::RowVectorXi> as_row(codes.data(), weights_.cols());
    for (Index row = 0; row < weights_.rows(); ++row) {
      std::ranges::copy(codes_.row(row), codes.begin());
      if (grid_.winograd) limit_transformed(codes);
      const float mean_error = (weights_.row(row) - as_row.cast<float>() * scales_[row]).dot(mean_input_);
      append_row(codes, scales_[row], mean_error, packed);
    }
    return true;
  }

 private:
  /// The loudest first. A channel's taps stay together, since they are what correlates most.
  std::vector<Index> columns_by_variance(Index taps) const {
    std::vector<float> loudness(weights_.cols() / taps);
    for (size_t channel = 0; channel < loudness.size(); ++channel) {
      loudness[channel] = variance_.segment(channel * taps, taps).sum();
    }
    std::vector<Index> order(weights_.cols());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](Index column) { return loudness[column / taps]; });
    return order;
  }

  bool round_block(const std::vector<Index>& columns, bool passes_error_on) {
    const auto size = std::ssize(columns);
    const Matrix x = inputs_(Eigen::all, columns);
    const std::array<Matrix, 2> halves = correlate(x, drift_, threads_);
    Matrix moments = halves[0] + halves[1];

    // With few patches for each unknown, much of what seems to correlate is chance.
    const auto patches = static_cast<float>(x.rows());
    const float chance = kDampingOfChance * static_cast<float>(size) / patches;
    moments.diagonal().array() += chance * moments.diagonal().array() + floor_;
    const Eigen::LLT<Eigen::MatrixXf> factors(moments.topRows(size));
    if (factors.info() != Eigen::Success) return false;
    const Matrix lower = factors.matrixL();

    Matrix errors(weights_.rows(), size);
    in_parallel(pieces_of(weights_.rows(), kRowsInPiece), threads_, [&](size_t piece) {
      const Index first = piece * kRowsInPiece;
      const Index count = std::min(kRowsInPiece, weights_.rows() - first);
      const auto rows = Eigen::seqN(first, count);
      const Eigen::VectorXf per_step = scales_.segment(first, count).cwiseInverse();
      const Matrix real = weights_(rows, columns);
      Matrix steps = (per_step.asDiagonal() * real).transpose();
      Matrix pull = moments.middleRows(size + first, count).transpose();
      Matrix dissent = (halves[0] - halves[1]).middleRows(size + first, count).transpose();
      factors.matrixL().solveInPlace(pull);
      factors.matrixL().solveInPlace(dissent);
      const Row share = credible_share(pull.colwise().squaredNorm(), dissent.colwise().squaredNorm(), kDoubtOfDrift);
      pull *= (kDriftTakenBack * share.cwiseProduct(per_step.transpose())).asDiagonal();
      round_with_feedback(lower, grid_.bits, std::move(pull), steps);
      codes_(rows, columns) = steps.transpose();
      errors.middleRows(first, count) = real - scales_.segment(first, count).asDiagonal() * steps.transpose();
    });
    if (passes_error_on) add_outputs(x, errors, drift_, threads_);
    return errors.allFinite();
  }

  Matrix weights_;
  const WeightGrid& grid_;
  MatrixView inputs_;
  MatrixView drift_;
  int threads_;
  Row mean_input_;
  Row variance_;
  float floor_ = 0;
  Eigen::VectorXf scales_;
  Matrix codes_;
};

}  // namespace

int64_t patches_wanted(const Tensor& weights, int64_t groups, int bits) {
  constexpr int64_t kPatchesForEachColumn = 24;
  constexpr int64_t kFewestPatches = 768;
  constexpr int64_t kMostBlocks = 6;
  constexpr int64_t kMostValues = 32 << 20;
  const int64_t columns = std::ssize(weights.values) / weights.shape[0];
  const int64_t wanted =
      std::clamp<int64_t>(kPatchesForEachColumn * columns, kFewestPatches, kMostBlocks * block_columns(bits));
  return std::clamp<int64_t>(kMostValues / (columns * groups), 1, wanted);
}

std::optional<PackedWeights> fit_weights(const Product& product, const WeightGrid& grid, Patches rounded,
                                         std::optional<Patches> exact, int threads) {
  if (rounded.count < kFewestInputsToCorrect) return std::nullopt;
  const Tensor& weights = *product.weights;
  const int64_t groups = product.groups;
  const auto real = as_constant_matrix(weights.values, weights.shape[0]);
  const Index rows = real.rows() / groups;
  const Index columns = real.cols();
  auto inputs = as_matrix(rounded.inputs, rounded.count);

  Matrix drift = Matrix::Zero(rounded.count, real.rows());
  Row responsive = Row::Ones(real.rows());
  if (exact) {
    drift = sums_of(product, *exact, threads);
    exact.reset();
    Matrix reached = sums_of(product, rounded, threads);
    // What a clamp cuts off on both sides is no error.
    if (const Activation& clamp = product.activation; clamp.kind == Activation::Kind::Clamp) {
      responsive = (drift.array() > clamp.alpha && drift.array() < clamp.beta)
                       .cast<float>()
                       .colwise()
                       .mean()
                       .max(kLeastResponsive);
      drift = drift.cwiseMax(clamp.alpha).cwiseMin(clamp.beta);
      reached = reached.cwiseMax(clamp.alpha).cwiseMin(clamp.beta);
    }
    drift -= reached;
  }
  const Row mean_drift = credible_mean(drift).cwiseQuotient(responsive);

  const std::vector<float> column_scales = for_each_column(weights, groups, grid.input_scales, 1);
  const Row folded = as_constant_matrix(column_scales, 1);
  const Row unfolded = folded.cwiseInverse();
  for (Index row = 0; row < inputs.rows(); ++row) inputs.row(row).array() *= unfolded.array();

  PackedWeights packed = empty_packing(weights, grid.bits);
  for (Index group = 0; group < groups; ++group) {
    GroupFit fit(real.middleRows(group * rows, rows) * folded.segment(group * columns, columns).asDiagonal(), grid,
                 inputs.middleCols(group * columns, columns), drift.middleCols(group * rows, rows), threads);
    if (!fit.append_to(packed, columns / weights.shape[1])) return std::nullopt;
  }
  if (!mean_drift.allFinite()) return std::nullopt;
  as_matrix(packed.mean_errors, 1) += mean_drift;
  return packed;
}

}  // namespace layerscope
