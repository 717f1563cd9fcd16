#include <layerscope/device.h>
#include <layerscope/tensor_layout.h>

#include <memory>

#include "layers.h"
#include "product.h"
#include "queue.h"

namespace layerscope::opencl {
namespace {

struct Machine {
  std::once_flag started;
  std::deque<Device> devices;
  std::vector<ls_device_info> list;
};

/// Never destroyed: a driver may be gone before static objects are.
Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

thread_local std::string last_failure;

std::string failure_text(const cl::Error& error) {
  const cl_int code = error.err();
  const bool is_memory =
      code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
  return std::string(is_memory ? "memory or resources ran out: " : "") + error.what() + " gave OpenCL error " +
         std::to_string(code);
}

/// Exceptions end at the C interface. Returns whether there was none.
template <typename Work>
int32_t succeeds(const Work& work) {
  try {
    work();
    return 1;
  } catch (const cl::Error& error) {
    last_failure = failure_text(error);
  } catch (const std::exception& error) {
    last_failure = error.what();
  }
  return 0;
}

bool has_weights(const ls_problem& problem) {
  return problem.layers->operation == LS_CONVOLUTION || problem.layers->operation == LS_DENSE;
}

const char* size_refusal(const ls_problem& problem, const Device& device) {
  const ls_layer& layer = problem.layers[0];
  for (const auto slots : {std::span(layer.inputs, layer.input_count), std::span(layer.outputs, layer.output_count)}) {
    for (const int32_t slot : slots) {
      const ls_tensor& tensor = problem.tensors[slot];
      if (kit::element_count(tensor) == 0) return "a tensor is empty";
      // Offsets are 32-bit integers, and a layer's tensors share one buffer.
      constexpr int64_t kMostElements = 1 << 30;
      if (kit::row_count(tensor) * kit::row_pitch(tensor) > kMostElements ||
          kit::byte_size(tensor) > device.largest_buffer() / 4) {
        return "a tensor is too large for the device";
      }
    }
  }
  return nullptr;
}

int32_t accept(ls_problem* problem, const char** reason) {
  const std::deque<Device>& devices = machine().devices;
  if (problem->device < 0 || problem->device >= std::ssize(devices)) {
    *reason = "no device is chosen";
    return 0;
  }
  const Device& device = devices[problem->device];
  const char* refusal = has_weights(*problem) ? arrange_product(*problem, device) : arrange_layer(*problem);
  if (refusal == nullptr) refusal = size_refusal(*problem, device);
  if (refusal != nullptr) *reason = refusal;
  return refusal == nullptr ? 1 : 0;
}

ls_kernel* prepare(const ls_problem* problem, ls_kernel_info* info) {
  std::unique_ptr<DeviceKernel> kernel;
  succeeds([&] {
    KernelBuilder builder(machine().devices.at(problem->device), *problem);
    kernel = std::make_unique<DeviceKernel>(has_weights(*problem) ? prepare_product(builder) : prepare_layer(builder));
    *info = {kernel->name.c_str(), kernel->emulated, has_weights(*problem) ? kernel->resident_bytes : 0,
             kernel->scratch_bytes};
  });
  return reinterpret_cast<ls_kernel*>(kernel.release());
}

int32_t start(const char* cache_folder, const ls_device_info** list) {
  Machine& found = machine();
  std::call_once(found.started, [&] {
    succeeds([&] { find_devices(reinterpret_cast<const char8_t*>(cache_folder), found.devices); });
    for (const Device& device : found.devices) found.list.push_back({device.name().c_str(), device.driver().c_str()});
  });
  if (found.list.empty()) last_failure = "no driver offers a device with OpenCL 1.2; install the one for your GPU";
  *list = found.list.data();
  return static_cast<int32_t>(found.list.size());
}

ls_queue* open_queue(int32_t device, int64_t bytes) {
  std::unique_ptr<Queue> queue;
  succeeds([&] { queue = std::make_unique<Queue>(machine().devices.at(device), bytes); });
  return reinterpret_cast<ls_queue*>(queue.release());
}

Queue& queue_of(ls_queue* queue) { return *reinterpret_cast<Queue*>(queue); }

constexpr ls_devices kDevices{
    .failure = [] { return last_failure.c_str(); },
    .start = start,
    .open = open_queue,
    .close = [](ls_queue* queue) { delete &queue_of(queue); },
    .add_kernel =
        [](ls_queue* queue, const ls_kernel* kernel, const int64_t* offsets, int64_t scratch_offset) {
          const auto& prepared = *reinterpret_cast<const DeviceKernel*>(kernel);
          return succeeds([&] { queue_of(queue).add_kernel(prepared, offsets, scratch_offset); });
        },
    .add_copy =
        [](ls_queue* queue, ls_direction direction, int64_t offset, void* host, int64_t bytes) {
          return succeeds([&] { queue_of(queue).add_copy(direction, offset, host, bytes); });
        },
    .run =
        [](ls_queue* queue, int32_t first, int32_t count, double* milliseconds) {
          return succeeds([&] { queue_of(queue).run(first, std::span(milliseconds, count)); });
        }};

constexpr ls_plugin kPlugin{.interface_version = LS_INTERFACE_VERSION,
                            .name = "opencl",
                            .accept = accept,
                            .prepare = prepare,
                            .run = [](const ls_kernel*, const ls_buffers*, int32_t, int64_t, int64_t) {},
                            .release = [](ls_kernel* kernel) { delete reinterpret_cast<DeviceKernel*>(kernel); },
                            .devices = &kDevices};

}  // namespace
}  // namespace layerscope::opencl

const ls_plugin* layerscope_plugin() { return &layerscope::opencl::kPlugin; }
