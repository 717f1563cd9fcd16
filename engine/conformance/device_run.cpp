#include "engine/conformance/device_run.h"

#include <algorithm>
#include <array>

#include "engine/graph/error.h"
#include "engine/runtime/device.h"

namespace layerscope::conformance {

void run_on_device(const PreparedKernel& kernel, std::span<const HostTensor> tensors) {
  constexpr uint8_t kNanInEveryFormat = 0xFF;
  std::vector<uint8_t> before(LS_SLACK, kNanInEveryFormat);
  const auto place = [&](int64_t bytes) {
    const int64_t offset = std::ssize(before);
    before.resize((offset + bytes + LS_SLACK + LS_ALIGNMENT - 1) / LS_ALIGNMENT * LS_ALIGNMENT, kNanInEveryFormat);
    return offset;
  };
  std::vector<int64_t> offsets;
  for (const HostTensor& tensor : tensors) {
    offsets.push_back(tensor.data != nullptr ? place(tensor.bytes) : -1);
    if (tensor.data != nullptr) std::copy_n(tensor.data, tensor.bytes, &before[offsets.back()]);
  }
  const int64_t scratch_bytes = kernel.info().shared_scratch_bytes;
  const int64_t scratch = place(scratch_bytes);

  std::vector<uint8_t> after(before.size());
  DeviceQueue queue(kernel.plugin(), std::ssize(before));
  queue.add_copy(LS_UPLOAD, 0, before.data(), std::ssize(before));
  queue.add_kernel(kernel, offsets, scratch);
  queue.add_copy(LS_DOWNLOAD, 0, after.data(), std::ssize(after));
  std::array<double, 3> milliseconds{};
  queue.run(0, milliseconds);

  std::copy_n(&after[scratch], scratch_bytes, &before[scratch]);
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (!tensors[index].is_output) continue;
    std::copy_n(&after[offsets[index]], tensors[index].bytes, &before[offsets[index]]);
    std::copy_n(&after[offsets[index]], tensors[index].bytes, tensors[index].data);
  }
  if (after != before) refuse(kernel.name(), " writes outside its memory");
}

}  // namespace layerscope::conformance
