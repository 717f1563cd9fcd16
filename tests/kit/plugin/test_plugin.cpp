// Defines test.Spread, which gives x·gain + offset and x·gain − offset in any format, and reshapes floats.
// TEST_PLUGIN_FAULT names a mistake for it to make.
#include <layerscope/kernel.h>
#include <layerscope/tensor_layout.h>

#include <cstdlib>

namespace {

using namespace layerscope;

bool has_fault(std::string_view name) {
  const char* fault = std::getenv("TEST_PLUGIN_FAULT");
  return fault != nullptr && fault == name;
}

/// A plain tensor that outlives its problem.
class Operand {
 public:
  Operand(const ls_problem& problem, int index) : index_(index), tensor_(problem.tensors[index]) {
    ls_format& format = tensor_.format;
    if (!kit::has_codes(format)) return;
    scales_.assign(format.scale, format.scale + format.count);
    zeros_.assign(format.zero, format.zero + format.count);
    format.scale = scales_.data();
    format.zero = zeros_.data();
  }
  ~Operand() = default;
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  int64_t size() const { return kit::element_count(tensor_); }
  void clear(const ls_buffers& buffers) const {
    std::fill_n(static_cast<char*>(buffers.tensors[index_]), kit::byte_size(tensor_), 0);
  }
  float get(const ls_buffers& buffers, int64_t at) const {
    return kit::decode(tensor_.format, buffers.tensors[index_], offset(at), channel(at));
  }
  void set(const ls_buffers& buffers, int64_t at, float value) const {
    kit::encode(tensor_.format, buffers.tensors[index_], offset(at), channel(at), value);
  }

 private:
  int64_t offset(int64_t at) const {
    return at / kit::row_length(tensor_) * kit::row_pitch(tensor_) + at % kit::row_length(tensor_);
  }
  int64_t channel(int64_t at) const {
    if (!kit::is_per_channel(tensor_.format)) return 0;
    return at / kit::size_of_axes(tensor_, tensor_.format.axis + 1, tensor_.rank) % tensor_.format.count;
  }

  int index_;
  ls_tensor tensor_;
  std::vector<float> scales_;
  std::vector<int32_t> zeros_;
};

class Spread : public kit::Kernel {
 public:
  Spread(const ls_problem& problem, const ls_layer& layer)
      : x_(problem, layer.inputs[0]),
        offset_(problem, layer.inputs[1]),
        above_(problem, layer.outputs[0]),
        below_(problem, layer.outputs[1]),
        gain_(*layer.as.custom.attributes[0].numbers),
        gain_place_(has_fault("keeps-attribute") ? layer.as.custom.attributes[0].numbers : &gain_) {
    name = layer.as.custom.attributes[1].text;
    phase_items = {1};
  }

  void run(const ls_buffers& buffers, int /*phase*/, int64_t /*first*/, int64_t /*end*/) const override {
    const bool forgets = has_fault("unwritten");
    above_.clear(buffers);
    if (!forgets) below_.clear(buffers);
    for (int64_t at = 0; at < x_.size(); ++at) {
      const float scaled = x_.get(buffers, at) * static_cast<float>(*gain_place_);
      above_.set(buffers, at, scaled + offset_.get(buffers, 0));
      if (!forgets) below_.set(buffers, at, scaled - offset_.get(buffers, 0));
    }
  }

 private:
  Operand x_, offset_, above_, below_;
  double gain_;
  const double* gain_place_;
};

class Copy : public kit::Kernel {
 public:
  Copy(const ls_problem& problem, const ls_layer& layer)
      : input_(layer.inputs[0]), output_(layer.outputs[0]), size_(kit::element_count(problem.tensors[input_])) {
    name = "copy";
    phase_items = {1};
  }

  void run(const ls_buffers& buffers, int /*phase*/, int64_t /*first*/, int64_t /*end*/) const override {
    auto* x = static_cast<float*>(buffers.tensors[input_]);
    auto* y = static_cast<float*>(buffers.tensors[output_]);
    std::copy_n(x, size_, y);
    if (has_fault("wrong")) y[size_ - 1] += 1;
    if (has_fault("overrun")) y[size_] = 0;
    if (has_fault("writes-input")) x[0] = 0;
  }

 private:
  int input_, output_;
  int64_t size_;
};

int32_t accept_layer(ls_problem* problem, const char** /*reason*/) {
  const ls_layer& layer = problem->layers[0];
  const auto is_float = [&](int tensor) { return problem->tensors[tensor].format.element == LS_F32; };
  const bool copies = layer.operation == LS_RESHAPE && is_float(layer.inputs[0]) && is_float(layer.outputs[0]);
  const bool spreads = layer.operation == LS_CUSTOM && layer.as.custom.name == std::string_view("test.Spread");
  if (has_fault("declines-all") || !(copies || spreads)) return 0;
  for (const int32_t input : std::span(layer.inputs, layer.input_count)) problem->tensors[input].layout = LS_PLAIN;
  return has_fault("greedy") ? problem->layer_count + 1 : 1;
}

std::unique_ptr<kit::Kernel> prepare_layer(const ls_problem& problem) {
  if (problem.layers->operation == LS_CUSTOM) return std::make_unique<Spread>(problem, *problem.layers);
  return std::make_unique<Copy>(problem, *problem.layers);
}

const char* outline_spread(const ls_custom* /*spread*/, int32_t /*count*/, const ls_tensor* inputs,
                           ls_outline* outline) {
  if (kit::element_count(inputs[1]) != 1) return "its offset is not one number";
  *outline = {2, {inputs[0], inputs[0]}, kit::element_count(inputs[0])};
  return nullptr;
}

constexpr double kDefaultGain = 2;
constexpr std::array<ls_attribute, 3> kAttributes{
    {{"gain", LS_REAL, 1, &kDefaultGain}, {"title", LS_TEXT, 0, nullptr, "spread"}, {"sizes", LS_INTEGERS}}};

}  // namespace

const ls_plugin* layerscope_plugin() {
  static ls_definition spread{"test.Spread", 2, 2, kAttributes.size(), kAttributes.data(), outline_spread, 1};
  static ls_plugin plugin = *kit::make_plugin<accept_layer, prepare_layer>("test", {&spread, 1});
  if (has_fault("old")) plugin.interface_version = 1;
  if (has_fault("impostor")) plugin.name = "reference";
  if (has_fault("no-run")) plugin.run = nullptr;
  if (has_fault("no-rule")) spread.outline = nullptr;
  if (has_fault("no-domain")) spread.name = "Relu";
  if (has_fault("declines-all")) plugin.definition_count = 0;
  return has_fault("unwilling") ? nullptr : &plugin;
}
