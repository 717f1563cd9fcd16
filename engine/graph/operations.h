#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "engine/graph/activation.h"
#include "engine/graph/format.h"
#include "engine/graph/tensor.h"

namespace layerscope {
class CustomOperation;
}

/// The core operations. Importers lower everything to these; enumerators are in the plugin interface's order.
/// Spatial operations take [batch, channel, 1 to 3 spatial axes]. No axis here is negative.
namespace layerscope::op {

/// Real weights with the output channel first. A quantised file gives their format; they then lie on its grid.
struct Weights {
  std::shared_ptr<const Tensor> tensor;
  Format given_format;
};

/// One entry for each spatial axis.
struct Window {
  Shape kernel;
  Shape stride;
  Shape dilation;
  Shape pad_begin;
  Shape pad_end;
};

enum class Padding { Zero, Edge, Reflect };

/// activation(convolution(input 0) + bias + input 1). Input 1, the residual, is optional and has the output's shape.
struct Convolution {
  Window window;
  Weights weights;          ///< [outputs, inputs / groups, kernel…], also when transposed
  std::vector<float> bias;  ///< empty, or one for each output channel
  int64_t groups = 1;
  Padding padding = Padding::Zero;
  /// Input position i and tap k add to output i·stride + k·dilation − pad_begin. A negative pad_end grows the output.
  bool transposed = false;
  Activation activation;
};

/// [..., inputs] → [..., outputs], with bias, residual and activation as in Convolution.
struct Dense {
  Weights weights;  ///< [outputs, inputs]
  std::vector<float> bias;
  Activation activation;
};

/// [..., M, K] × [..., K, N] of two computed tensors, both of rank 2 or more; the leading axes broadcast.
struct MatMul {};

struct Pool {
  enum class Kind { Max, Average, Sum };
  Kind kind = Kind::Max;
  Window window;
  bool count_padding = false;  ///< an average divides by the window's share of the padded map
  bool round_up = false;       ///< keeps a last, partial window if it starts before the end padding
};

/// activation(input 0 ∘ input 1) with broadcasting. Truth is x > 0 going in, and 1 or 0 coming out.
struct Elementwise {
  enum class Kind { Add, Subtract, Multiply, Divide, Min, Max, Power, PRelu, And, Or, Xor, Equal, Less, LessOrEqual };
  Kind kind = Kind::Add;
  Activation activation;
};

struct Activate {
  Activation activation;
};

/// activation(x · scale + shift), each with one entry or one for each index along `axis`: a batch norm at inference.
struct ScaleShift {
  int axis = 1;
  std::vector<float> scale;
  std::vector<float> shift;
  Activation activation;
};

/// Rounds to the output value's given format.
struct Convert {};

struct Reshape {
  Shape shape;
};

/// Every separable data movement: transpose, slice, pad, repeat, gather by constant indices, nearest resize.
/// Index j of output axis a reads index `axes[a].indices[j]` of input axis `axes[a].source`; kFill gives `fill`.
struct Remap {
  static constexpr int32_t kFill = -1;
  struct Axis {
    int source = 0;  ///< the sources are a permutation of the input's axes
    std::vector<int32_t> indices;
  };
  std::vector<Axis> axes;
  float fill = 0;

  /// The transpose whose output axis a is input axis `order[a]`; callers edit its indices for the other movements.
  static Remap transpose(const Shape& input, const std::vector<int>& order);
  static Remap identity(const Shape& input);
};

struct Concat {
  int axis = 0;
};

/// Takes slices of input 0 along `axis` at the computed positions in input 1. Negative positions count from the end;
/// positions outside the axis give NaN.
struct Gather {
  int axis = 0;
};

/// Linear resize. For each spatial axis, the input position (within 0…size − 1) of each output index.
struct Interpolate {
  std::vector<std::vector<float>> positions;
};

/// Reduces the axes first_axis…last_axis, each to size 1. Global pooling is this over the spatial axes.
struct Reduce {
  enum class Kind { Sum, Mean, Max, Min, Product, ArgMax, ArgMin };
  Kind kind = Kind::Sum;
  int first_axis = 0;
  int last_axis = 0;
};

/// Over the axes first_axis…last_axis together.
struct Softmax {
  int first_axis = 1;
  int last_axis = 1;
  bool logarithm = false;
};

/// (x − mean) / √(variance + epsilon) · gain + bias, over the axes first_axis…last_axis together.
struct LayerNorm {
  int first_axis = 1;
  int last_axis = 1;
  float epsilon = 1e-5F;
  std::vector<float> gain;  ///< both empty, or one for each normalised element in row-major order
  std::vector<float> bias;
};

/// x / (bias + alpha / size · Σ x²)^beta over channels c − ⌊(size − 1) / 2⌋ … c + ⌈(size − 1) / 2⌉.
struct Lrn {
  int size = 5;
  float alpha = 1e-4F;
  float beta = 0.75F;
  float bias = 1;
};

/// One direction of a recurrent layer. Inputs: x [steps, batch, inputs], then h and (LSTM) c as [batch, hidden].
/// Outputs: every step's h [steps, batch, hidden] at its input's position, then the final h and (LSTM) c.
struct Recurrent {
  enum class Cell {
    Simple,  ///< h = candidate(Wx + Rh)
    Lstm,    ///< gates i, f, g, o: c = f·c + i·candidate(g), h = o·output(c)
    Gru,     ///< gates z, r, n: h = z·h + (1 − z)·candidate(Wx + R(r·h))
  };
  Cell cell = Cell::Lstm;
  Weights input_weights;           ///< [gates·hidden, inputs]
  Weights hidden_weights;          ///< [gates·hidden, hidden]
  std::vector<float> input_bias;   ///< empty, or gates·hidden
  std::vector<float> hidden_bias;  ///< likewise
  Activation gate{Activation::Kind::Sigmoid};
  Activation candidate{Activation::Kind::Tanh};
  Activation output{Activation::Kind::Tanh};
  bool backward = false;
  bool reset_after_product = false;  ///< GRU: r·(Rh + bias) in place of R(r·h)

  int gate_count() const { return cell == Cell::Lstm ? 4 : (cell == Cell::Gru ? 3 : 1); }
};

/// An operation that a plugin defines.
struct Custom {
  std::shared_ptr<const CustomOperation> operation;
};

}  // namespace layerscope::op

namespace layerscope {

using Operation =
    std::variant<op::Convolution, op::Dense, op::MatMul, op::Pool, op::Elementwise, op::Activate, op::ScaleShift,
                 op::Convert, op::Reshape, op::Remap, op::Concat, op::Gather, op::Interpolate, op::Reduce, op::Softmax,
                 op::LayerNorm, op::Lrn, op::Recurrent, op::Custom>;

/// Builds a visitor for std::visit from lambdas.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The weight matrices that the operation multiplies by: none, one, or a recurrent layer's two.
std::vector<const op::Weights*> weights_of(const Operation& operation);

}  // namespace layerscope
