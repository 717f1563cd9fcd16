// A plugin with a new operation and a faster kernel for an existing one. docs/plugins.md walks through it.
#include <layerscope/kernel.h>
#include <layerscope/tensor_layout.h>

#include <cstring>
#include <limits>

namespace {

using namespace layerscope;

// The new operation, Shrink, moves every value toward zero by `threshold`.

constexpr double kDefaultThreshold = 0.5;
constexpr ls_attribute kThreshold{"threshold", LS_REAL, 1, &kDefaultThreshold, nullptr};

const char* outline_shrink(const ls_custom* shrink, int32_t /*count*/, const ls_tensor* inputs, ls_outline* outline) {
  if (!(shrink->attributes[0].numbers[0] >= 0)) return "its threshold is negative";
  outline->output_count = 1;
  outline->outputs[0] = inputs[0];
  outline->other_operations = 3 * kit::element_count(inputs[0]);
  return nullptr;
}

constexpr ls_definition kShrink{.name = "com.example.Shrink",
                                .fewest_inputs = 1,
                                .most_inputs = 1,
                                .attribute_count = 1,
                                .attributes = &kThreshold,
                                .outline = outline_shrink,
                                .any_format = 0};

class Shrink : public kit::Kernel {
 public:
  // The problem is gone by the time of run(), so a kernel copies what it needs.
  Shrink(const ls_problem& problem, const ls_layer& layer)
      : input_(layer.inputs[0]),
        output_(layer.outputs[0]),
        size_(kit::element_count(problem.tensors[input_])),
        threshold_(static_cast<float>(layer.as.custom.attributes[0].numbers[0])) {
    name = "shrink";
    phase_items = {(size_ + kBlock - 1) / kBlock};
  }

  void run(const ls_buffers& buffers, int /*phase*/, int64_t first_block, int64_t end_block) const override {
    const auto* x = static_cast<const float*>(buffers.tensors[input_]);
    auto* y = static_cast<float*>(buffers.tensors[output_]);
    const float threshold = threshold_;
    for (int64_t at = first_block * kBlock; at < std::min(end_block * kBlock, size_); ++at) {
      y[at] = x[at] - std::min(std::max(x[at], -threshold), threshold);
    }
  }

 private:
  static constexpr int64_t kBlock = 1024;
  int input_, output_;
  int64_t size_;
  float threshold_;
};

// The faster kernel. The general gather decodes slices of any length and format; this one only picks floats.

class PickFromRows : public kit::Kernel {
 public:
  PickFromRows(const ls_problem& problem, const ls_layer& layer)
      : input_(layer.inputs[0]),
        positions_(layer.inputs[1]),
        output_(layer.outputs[0]),
        length_(kit::row_length(problem.tensors[input_])),
        picks_(kit::element_count(problem.tensors[positions_])) {
    name = "gather along rows";
    phase_items = {kit::row_count(problem.tensors[input_])};
    thread_scratch_bytes = picks_ * int64_t{sizeof(int64_t)};
  }

  void run(const ls_buffers& buffers, int /*phase*/, int64_t first_row, int64_t end_row) const override {
    const auto* positions = static_cast<const float*>(buffers.tensors[positions_]);
    auto* columns = static_cast<int64_t*>(buffers.thread_scratch);
    const auto length = static_cast<double>(length_);
    for (int64_t pick = 0; pick < picks_; ++pick) {
      const double position = std::rint(positions[pick]);
      const double column = position < 0 ? position + length : position;
      columns[pick] = column >= 0 && column < length ? static_cast<int64_t>(column) : -1;
    }
    for (int64_t row = first_row; row < end_row; ++row) {
      const float* x = static_cast<const float*>(buffers.tensors[input_]) + row * length_;
      float* y = static_cast<float*>(buffers.tensors[output_]) + row * picks_;
      for (int64_t pick = 0; pick < picks_; ++pick) {
        y[pick] = columns[pick] < 0 ? std::numeric_limits<float>::quiet_NaN() : x[columns[pick]];
      }
    }
  }

 private:
  int input_, positions_, output_;
  int64_t length_, picks_;
};

// The engine offers a chain of layers. This plugin takes the first or none, and sets the layouts that it needs.
int32_t accept_layer(ls_problem* problem, const char** reason) {
  const ls_layer& layer = problem->layers[0];
  ls_tensor& input = problem->tensors[layer.inputs[0]];
  ls_tensor& output = problem->tensors[layer.outputs[0]];
  *reason = "it has one kernel for Shrink, and one for gathering fp32 along the last axis";
  if (problem->variant > 0) return 0;
  if (layer.operation == LS_CUSTOM && std::strcmp(layer.as.custom.name, kShrink.name) == 0) {
    output.layout = input.layout;
    return 1;
  }
  if (layer.operation != LS_GATHER || layer.as.axis != input.rank - 1) return 0;
  ls_tensor& positions = problem->tensors[layer.inputs[1]];
  if (input.format.element != LS_F32 || positions.format.element != LS_F32 || output.format.element != LS_F32) return 0;
  input.layout = positions.layout = LS_PLAIN;
  return 1;
}

std::unique_ptr<kit::Kernel> prepare_layer(const ls_problem& problem) {
  const ls_layer& layer = problem.layers[0];
  if (layer.operation == LS_CUSTOM) return std::make_unique<Shrink>(problem, layer);
  return std::make_unique<PickFromRows>(problem, layer);
}

}  // namespace

const ls_plugin* layerscope_plugin() { return kit::make_plugin<accept_layer, prepare_layer>("example", {&kShrink, 1}); }
