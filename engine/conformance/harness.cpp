#include "engine/conformance/harness.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <span>
#include <thread>
#include <utility>

#include "engine/conformance/device_run.h"
#include "engine/conformance/guarded_memory.h"
#include "engine/conformance/random.h"
#include "engine/graph/error.h"
#include "engine/runtime/prepared_kernel.h"

namespace layerscope::conformance {
namespace {

/// Where each element lies, in row-major order.
std::vector<int64_t> offsets_of(const ls_tensor& tensor) {
  const kit::Strides strides = kit::strides(tensor);
  std::vector<int64_t> offsets{0};
  for (int axis = 0; axis < tensor.rank; ++axis) {
    std::vector<int64_t> longer;
    longer.reserve(offsets.size() * tensor.shape[axis]);
    for (const int64_t start : offsets) {
      for (int64_t index = 0; index < tensor.shape[axis]; ++index) longer.push_back(start + index * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

void write_elements(const ls_tensor& tensor, const Elements& elements, uint8_t* data) {
  std::fill_n(data, kit::byte_size(tensor), 0);
  const std::vector<int64_t> offsets = offsets_of(tensor);
  for (size_t position = 0; position < offsets.size(); ++position) {
    if (kit::has_codes(tensor.format)) {
      kit::store_code(tensor.format, data, offsets[position], static_cast<int32_t>(elements.at(position)));
    } else {
      kit::store_float(tensor.format.element, data, offsets[position], elements.at(position));
    }
  }
}

Elements read_elements(const ls_tensor& tensor, const uint8_t* data) {
  Elements elements;
  for (const int64_t offset : offsets_of(tensor)) {
    elements.push_back(kit::has_codes(tensor.format) ? static_cast<float>(kit::load_code(tensor.format, data, offset))
                                                     : kit::load_float(tensor.format.element, data, offset));
  }
  if (tensor.format.element == LS_BIT) {
    int64_t set_bits = 0;
    for (const uint8_t byte : std::span(data, kit::byte_size(tensor))) set_bits += std::popcount(byte);
    if (set_bits != std::ranges::count(elements, 1.0F)) refuse("a row of bits is not filled with zeros");
  }
  return elements;
}

std::span<const int32_t> inputs_of(const ls_layer& layer) {
  return {layer.inputs, static_cast<size_t>(layer.input_count)};
}
std::span<const int32_t> outputs_of(const ls_layer& layer) {
  return {layer.outputs, static_cast<size_t>(layer.output_count)};
}

constexpr int kVariantsTried = 3;

class Harness {
 public:
  Harness(const Plugin& plugin, Problem& problem, uint64_t seed)
      : plugin_(plugin),
        problem_(problem),
        random_(seed),
        threads_(random_.pick({1, 1, 2, 3, 4, 7})),
        tensors_(problem.tensors) {}

  Outcome run(size_t first_layer, const Plugin* stand_in) {
    outcome_.elements = problem_.elements;
    std::span<const ls_layer> layers = std::span(problem_.layers).subspan(first_layer);
    for (const ls_layer& layer : layers) {
      for (const int32_t output : outputs_of(layer)) {
        outcome_.elements[output].clear();
        if (layer.operation != LS_CONVERT) tensors_[output].layout = LS_PLAIN;
      }
    }
    while (!layers.empty()) {
      const char* reason = "no reason given";
      variant_ = random_.one_in(2) ? random_.between(1, kVariantsTried) : 0;
      size_t taken = offer(plugin_, layers, reason);
      if (taken == 0 && std::exchange(variant_, 0) > 0) taken = offer(plugin_, layers, reason);
      outcome_.layers_taken += taken;
      const Plugin* runner = taken > 0 ? &plugin_ : stand_in;
      if (taken == 0 && stand_in != nullptr) taken = offer(*stand_in, layers, reason);
      if (taken == 0) refuse("the layer is refused: ", reason != nullptr ? reason : "no reason given");
      run_kernel(*runner, layers.first(taken));
      layers = layers.subspan(taken);
    }
    return std::move(outcome_);
  }

 private:
  ls_problem problem_of(std::span<const ls_layer> layers, std::vector<ls_tensor>& tensors) const {
    return {static_cast<int32_t>(layers.size()),
            static_cast<int32_t>(tensors.size()),
            layers.data(),
            tensors.data(),
            threads_,
            variant_};
  }

  /// Takes on the layouts that the plugin asks for, and returns how many layers it accepts.
  size_t offer(const Plugin& plugin, std::span<const ls_layer> layers, const char*& reason) {
    const std::vector<ls_tensor> offered = tensors_;
    ls_problem problem = problem_of(layers, tensors_);
    const int32_t taken = plugin.accept(problem, reason);
    if (taken < 0 || taken > std::ssize(layers)) refuse("it accepts ", taken, " layers of ", layers.size());
    if (taken == 0) {
      tensors_ = offered;
      return 0;
    }
    for (const ls_tensor& tensor : tensors_) {
      if (tensor.layout == LS_CHANNELS_LAST && tensor.rank < 3) refuse("channels-last is asked for below rank 3");
    }
    const ls_layer& last = layers[taken - 1];
    if (last.operation == LS_CONVERT && tensors_[last.outputs[0]].layout != offered[last.outputs[0]].layout) {
      refuse("the layout of a conversion's output is changed");
    }
    return taken;
  }

  void run_kernel(const Plugin& plugin, std::span<const ls_layer> layers) {
    std::vector<ls_layer> lent_layers(layers.begin(), layers.end());
    std::vector<ls_tensor> lent_tensors = tensors_;
    const PreparedKernel kernel(plugin, problem_of(lent_layers, lent_tensors));
    std::ranges::fill(lent_layers, ls_layer{});
    std::ranges::fill(lent_tensors, ls_tensor{});
    outcome_.kernels += (outcome_.kernels.empty() ? "" : ", ") + kernel.name();

    const std::vector<void*> pointers = bind_tensors(layers);
    const std::vector<HostTensor> bound = host_tensors(layers.back(), pointers);
    problem_.invert_arrays();
    if (plugin.has_devices()) {
      run_on_device(kernel, bound);
    } else {
      run_phases(kernel, pointers);
    }
    problem_.invert_arrays();

    if (!std::ranges::all_of(memory_, &GuardedMemory::margins_are_intact))
      refuse(kernel.name(), " writes outside its memory");
    for (const int32_t output : outputs_of(layers.back())) {
      outcome_.elements[output] = read_elements(tensors_[output], static_cast<const uint8_t*>(pointers[output]));
    }
    memory_.clear();
  }

  std::vector<void*> bind_tensors(std::span<const ls_layer> layers) {
    std::vector<void*> pointers(tensors_.size());
    for (const ls_layer& layer : layers) {
      for (const int32_t input : inputs_of(layer)) {
        const bool stays_in_kernel = &layer != layers.data() && input == (&layer - 1)->outputs[0];
        if (stays_in_kernel || pointers[input] != nullptr) continue;
        const GuardedMemory& memory = memory_.emplace_back(kit::byte_size(tensors_[input]));
        write_elements(tensors_[input], outcome_.elements[input], memory.data());
        memory.make_read_only();
        pointers[input] = memory.data();
      }
    }
    for (const int32_t output : outputs_of(layers.back())) {
      pointers[output] = memory_.emplace_back(kit::byte_size(tensors_[output])).data();
    }
    return pointers;
  }

  std::vector<HostTensor> host_tensors(const ls_layer& last, const std::vector<void*>& pointers) const {
    std::vector<HostTensor> bound(tensors_.size());
    for (size_t index = 0; index < bound.size(); ++index) {
      bound[index] = {static_cast<uint8_t*>(pointers[index]), kit::byte_size(tensors_[index])};
    }
    for (const int32_t output : outputs_of(last)) bound[output].is_output = true;
    return bound;
  }

  void run_phases(const PreparedKernel& kernel, const std::vector<void*>& pointers) {
    const ls_kernel_info& info = kernel.info();
    void* shared = memory_.emplace_back(info.shared_scratch_bytes).data();
    const GuardedMemory& first_scratch = memory_.emplace_back(info.thread_scratch_bytes);
    const GuardedMemory& second_scratch = memory_.emplace_back(info.thread_scratch_bytes);
    for (int phase = 0; phase < info.phase_count; ++phase) {
      const std::vector<Range> ranges = shuffled_ranges(info.phase_items[phase]);
      const auto work = [&](std::span<const Range> share, const GuardedMemory& scratch) {
        for (const auto& [first, end] : share) {
          scratch.poison();
          kernel.run({pointers.data(), shared, scratch.data()}, phase, first, end);
        }
      };
      // Mostly one thread stands in for all, so that a failure repeats.
      const size_t split = threads_ == 2 ? ranges.size() / 2 : 0;
      std::jthread other;
      if (split > 0) other = std::jthread([&] { work(std::span(ranges).first(split), second_scratch); });
      work(std::span(ranges).subspan(split), first_scratch);
    }
  }

  using Range = std::pair<int64_t, int64_t>;

  std::vector<Range> shuffled_ranges(int64_t items) {
    const int64_t longest = items / random_.pick({1, 3, 10}) + 1;
    std::vector<Range> ranges;
    for (int64_t first = 0; first < items; first = ranges.back().second) {
      ranges.emplace_back(first, std::min(first + random_.between(1, longest), items));
    }
    random_.shuffle(ranges);
    return ranges;
  }

  const Plugin& plugin_;
  Problem& problem_;
  Random random_;
  int32_t threads_;
  int32_t variant_ = 0;
  std::vector<ls_tensor> tensors_;
  std::deque<GuardedMemory> memory_;
  Outcome outcome_;
};

}  // namespace

const Plugin& reference_plugin() {
  static const Plugin plugin = choose_plugins("reference", "").front();
  return plugin;
}

Outcome run_layers(const Plugin& plugin, Problem& problem, uint64_t seed, size_t first_layer, const Plugin* stand_in) {
  return Harness(plugin, problem, seed).run(first_layer, stand_in);
}

}  // namespace layerscope::conformance
