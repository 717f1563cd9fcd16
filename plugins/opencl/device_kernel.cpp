#include "device_kernel.h"

#include <layerscope/tensor_layout.h>

#include <cstring>
#include <stdexcept>

namespace layerscope::opencl {

int KernelBuilder::add_words(int64_t count) {
  constexpr int64_t kAlignedWords = LS_ALIGNMENT / sizeof(int32_t);
  const int64_t start = divide_up(std::ssize(data_), kAlignedWords) * kAlignedWords;
  data_.resize(start + count);
  return static_cast<int>(start);
}

int KernelBuilder::add_bytes(const void* bytes, size_t size) {
  const int table = add_words(static_cast<int64_t>(size / sizeof(int32_t)));
  std::memcpy(words(table), bytes, size);
  return table;
}

Tensor KernelBuilder::describe(int slot) {
  const ls_tensor& tensor = problem_.tensors[slot];
  const ls_format& format = tensor.format;
  Tensor described{.slot = slot, .element = format.element};
  if (!kit::has_codes(format)) return described;
  described.lowest = format.lowest;
  described.highest = format.highest;
  if (kit::is_per_channel(format)) {
    const bool is_innermost = format.axis == kit::innermost_axis(tensor);
    described.channel_stride = static_cast<int>(kit::strides(tensor)[format.axis]);
    described.channel_period = is_innermost ? static_cast<int>(kit::row_pitch(tensor)) : format.count;
  }
  std::vector<float> reciprocals(format.count);
  std::vector<int32_t> zeros(format.count);
  for (int channel = 0; channel < format.count; ++channel) {
    reciprocals[channel] = 1.0F / format.scale[channel];
    zeros[channel] = kit::zero_of(format, channel);
  }
  described.scales = add_table(format.scale, format.count);
  described.reciprocals = add_table(reciprocals.data(), format.count);
  described.zeros = add_table(zeros.data(), format.count);
  return described;
}

Tensor KernelBuilder::describe_output() {
  Tensor described = describe(layer().outputs[0]);
  if (described.element == LS_BIT) described.slot = problem_.tensor_count;
  return described;
}

Launch KernelBuilder::launch_bytes(const ProgramRequest& request, const void* parameters, size_t size,
                                   int64_t work_items) const {
  const Program program = device_.program(request);
  if (program.group == 0) throw std::runtime_error("its work-groups are too small for " + request.files.back());
  return {program, device_.read_only_buffer(parameters, size), {divide_up(work_items, program.group), 1, 1}};
}

DeviceKernel KernelBuilder::finish(std::string name, Launch main) {
  DeviceKernel kernel{.name = std::move(name),
                      .resident_bytes = std::ssize(data_) * int64_t{sizeof(int32_t)},
                      .tensor_count = problem_.tensor_count,
                      .data = device_.read_only_buffer(data_.data(), data_.size() * sizeof(int32_t)),
                      .launches = {std::move(main)}};
  if (output().format.element == LS_BIT) {
    const auto words = static_cast<int>(kit::byte_size(output()) / 4);
    const PackBits packing{words, problem_.tensor_count, layer().outputs[0],
                           static_cast<int>(kit::row_pitch(output()) / 32),
                           static_cast<int>(kit::row_length(output()))};
    kernel.scratch_bytes = int64_t{32} * words;
    kernel.launches.push_back(launch({{"pack_bits"}}, packing, words));
  }
  return kernel;
}

}  // namespace layerscope::opencl
