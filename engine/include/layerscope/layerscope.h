/// Layerscope as a library: see docs/library.md. Whatever a caller or a file gets wrong throws layerscope::Error.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "error.h"
#include "tensor.h"

namespace layerscope {
inline namespace v1 {

/// A NumPy array of any real, integer or boolean type.
Tensor load_npy(const std::filesystem::path& file);
void save_npy(const std::filesystem::path& file, const Tensor& tensor);

/// Bytes of red, green and blue, row after row without padding.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;
};

/// A JPEG or PNG file, upright and with transparency over white.
Picture load_picture(const std::filesystem::path& file);

/// Networks that are made from now on ask this plugin first, and may use its operations. It stays loaded.
void load_plugin(const std::filesystem::path& file);

enum class Nonlinearity { None, Relu, Relu6, Sigmoid, Tanh, Silu, Gelu, HardSwish, HardSigmoid };

/// Describes a network layer by layer. Each layer has a name of its own, and reads the one before it unless from()
/// names another. Maps are [batch, channels, 1 to 3 spatial axes], and weights are laid out as PyTorch has them.
class Builder {
 public:
  /// Lists of sizes have an entry for each spatial axis, or one for all.
  struct Conv {
    Tensor weights;  ///< [outputs, inputs / groups, kernel…]
    Tensor bias{};   ///< empty for none
    Shape stride{1};
    Shape padding{0};
    Shape dilation{1};
    int groups = 1;
    std::string residual{};  ///< a layer that is added before the activation
    Nonlinearity activation = Nonlinearity::None;
  };
  struct Dense {
    Tensor weights;  ///< [outputs, inputs]
    Tensor bias{};
    Nonlinearity activation = Nonlinearity::None;
  };
  struct Pool {
    Shape kernel{2};
    Shape stride{};  ///< empty for the kernel's size
    Shape padding{0};
  };
  struct BatchNorm {
    Tensor mean;
    Tensor variance;
    Tensor weights{};  ///< empty for ones
    Tensor bias{};
    float epsilon = 1e-5F;
    Nonlinearity activation = Nonlinearity::None;
  };
  /// Reads [steps, batch, inputs] from a state of zeros, and gives [steps, batch, hidden].
  struct Lstm {
    Tensor input_weights;   ///< [4·hidden, inputs], for the gates i, f, g, o
    Tensor hidden_weights;  ///< [4·hidden, hidden]
    Tensor input_bias{};
    Tensor hidden_bias{};
  };
  using Attributes = std::map<std::string, std::variant<int, double, std::vector<double>, std::string>>;

  Builder();
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;

  Builder& input(const std::string& name, const Shape& shape);
  /// For other layers to name. The next layer does not read it.
  Builder& constant(const std::string& name, Tensor values);
  /// The next layer reads this input or layer.
  Builder& from(const std::string& name);
  /// Of the layers that follow, such as "int8", "w4a6" or "binary". It starts as "fp32".
  Builder& precision(const std::string& precision);
  /// Makes what the next layer would read an output. Without any, the last layer is the output.
  Builder& output();

  Builder& conv(const std::string& name, Conv options);
  Builder& dense(const std::string& name, Dense options);
  Builder& lstm(const std::string& name, Lstm options);
  Builder& max_pool(const std::string& name, const Pool& options);
  Builder& average_pool(const std::string& name, const Pool& options);
  Builder& global_average_pool(const std::string& name);
  Builder& batch_norm(const std::string& name, const BatchNorm& options);
  Builder& activation(const std::string& name, Nonlinearity function);
  /// Over the last axis.
  Builder& softmax(const std::string& name);
  Builder& layer_norm(const std::string& name, Tensor weights = {}, Tensor bias = {}, float epsilon = 1e-5F);
  /// With broadcasting.
  Builder& add(const std::string& name, const std::string& other);
  Builder& multiply(const std::string& name, const std::string& other);
  Builder& matmul(const std::string& name, const std::string& other);
  Builder& concat(const std::string& name, const std::vector<std::string>& others, int axis = 1);
  Builder& reshape(const std::string& name, const Shape& shape);
  /// To [batch, everything else].
  Builder& flatten(const std::string& name);
  /// Output axis a is input axis `order[a]`.
  Builder& transpose(const std::string& name, const std::vector<int>& order);
  /// An operation that a plugin defines. `others` are its inputs after the first.
  Builder& custom(const std::string& name, const std::string& operation, const Attributes& attributes = {},
                  const std::vector<std::string>& others = {});

  /// Of what the next layer would read.
  Shape shape() const;

 private:
  friend class Network;
  struct State;
  std::unique_ptr<State> state_;
};

/// As the command line's options of the same names.
struct Options {
  int threads = 0;  ///< 0 takes every core
  std::string plugin{};
  std::string isa{};
  // The rest apply only to a model that is loaded.
  int batch = 1;
  std::map<std::string, Shape> input_shapes{};
  std::string preprocess_like{};
  std::filesystem::path labels{};
};

struct Prediction {
  int index = 0;
  std::string label;
  float score = 0;  ///< a probability
};

struct PortInfo {
  std::string name;
  Shape shape;
};

struct LayerInfo {
  std::string name;
  std::string kind;
  std::vector<std::string> inputs;  ///< as trace() names them; constants are left out
  Shape shape;                      ///< of its first output
  std::string precision;
  int64_t macs = 0;
};

/// A kernel that runs one layer, a fused block of them, or a conversion.
struct StepInfo {
  std::string name;
  std::string kernel;
  std::string precision;
  double ms = 0;  ///< in the last run() or classify()
};

/// A model with its precisions, ready to run. One thread at a time may use it.
class Network {
 public:
  /// An .onnx file, a network description, a bundled name or a hub name.
  explicit Network(const std::string& model, const Options& options = {});
  explicit Network(const Builder& builder, const Options& options = {});
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;

  /// Of every layer. Below 8 bits, the first and last layers with weights stay at 8.
  void set_precision(const std::string& precision);
  void set_precision(const std::string& layer, const std::string& precision);
  void load_recipe(const std::filesystem::path& file);
  void save_recipe(const std::filesystem::path& file);

  /// Measures the activation ranges that integer precisions need, on a picture, an .npy array or a folder of either.
  /// Without it, a loaded model that takes pictures uses the bundled samples, and any other refuses to run.
  void calibrate(const std::filesystem::path& samples);
  /// The same on one tensor for each input, which may hold many batches along its first axis.
  void calibrate_on(const std::vector<Tensor>& inputs);
  /// Rounds and packs the weights now. Otherwise the first run after a change does.
  void prepare();

  /// The best classes, best first.
  std::vector<Prediction> classify(const std::filesystem::path& picture, int count = 5);
  std::vector<Prediction> classify(const Picture& picture, int count = 5);
  /// The input that classify() makes of a picture.
  Tensor preprocess(const Picture& picture) const;

  /// One tensor for each of inputs() gives one for each of outputs().
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);
  /// For a network of one input; gives its first output.
  Tensor run(const Tensor& input);
  /// Runs without fusion, and gives every input and every layer's output by name. Further outputs are "name:1", ….
  std::map<std::string, Tensor> trace(const std::vector<Tensor>& inputs);
  /// Runs one layer alone, rounding as it does in the network, on one tensor for each of its LayerInfo::inputs.
  std::vector<Tensor> run_layer(const std::string& layer, const std::vector<Tensor>& inputs);
  /// Sets the state that a streaming model carries from run to run back to zeros.
  void reset_state();

  std::vector<PortInfo> inputs() const;
  std::vector<PortInfo> outputs() const;
  std::vector<LayerInfo> layers() const;
  std::vector<StepInfo> steps();
  /// What users should know: guessed preprocessing, random weights, ranges from the bundled samples.
  std::vector<std::string> notes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace v1
}  // namespace layerscope
