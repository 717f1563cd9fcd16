#include "queue.h"

#include <algorithm>
#include <stdexcept>

namespace layerscope::opencl {
namespace {

/// A driver may hold commands back until it is flushed, and the device should work while the host adds more.
constexpr size_t kCommandsPerFlush = 8;

cl::Buffer arena_of(Device& device, int64_t bytes) {
  if (bytes > device.largest_buffer()) {
    throw std::runtime_error("the tensors need " + std::to_string(bytes >> 20) + " MiB at once, past its limit of " +
                             std::to_string(device.largest_buffer() >> 20));
  }
  return {device.context(), CL_MEM_READ_WRITE, static_cast<size_t>(bytes)};
}

}  // namespace

Queue::Queue(Device& device, int64_t bytes)
    : device_(device),
      queue_(device.context(), device.handle(), CL_QUEUE_PROFILING_ENABLE),
      arena_(arena_of(device, bytes)) {
  // Drivers allocate on first use; this makes a lack of memory show now.
  queue_.enqueueFillBuffer(arena_, cl_uchar{0}, 0, bytes);
  queue_.finish();
}

void Queue::add_kernel(const DeviceKernel& kernel, const int64_t* tensor_offsets, int64_t scratch_offset) {
  std::vector<cl_uint> places(tensor_offsets, tensor_offsets + kernel.tensor_count);
  places.push_back(static_cast<cl_uint>(scratch_offset));
  Launches command{device_.read_only_buffer(places.data(), places.size() * sizeof(cl_uint))};
  for (const auto& [program, parameters, groups] : kernel.launches) {
    cl::Kernel bound(program.program, "run");
    bound.setArg(0, arena_);
    bound.setArg(1, command.places);
    bound.setArg(2, kernel.data);
    bound.setArg(3, parameters);
    command.launches.push_back(
        {bound, cl::NDRange(groups[0] * program.group, groups[1], groups[2]), cl::NDRange(program.group, 1, 1)});
  }
  commands_.emplace_back(std::move(command));
}

void Queue::add_copy(ls_direction direction, int64_t offset, void* host, int64_t bytes) {
  commands_.emplace_back(Copy{direction, static_cast<size_t>(offset), host, static_cast<size_t>(bytes)});
}

void Queue::enqueue(const Command& command) {
  if (const auto* kernel = std::get_if<Launches>(&command)) {
    for (const BoundLaunch& launch : kernel->launches) {
      queue_.enqueueNDRangeKernel(launch.kernel, cl::NullRange, launch.all_items, launch.group, nullptr,
                                  &events_.emplace_back());
    }
  } else if (const auto& [direction, offset, host, bytes] = std::get<Copy>(command); direction == LS_UPLOAD) {
    queue_.enqueueWriteBuffer(arena_, CL_FALSE, offset, bytes, host, nullptr, &events_.emplace_back());
  } else {
    queue_.enqueueReadBuffer(arena_, CL_FALSE, offset, bytes, host, nullptr, &events_.emplace_back());
  }
}

void Queue::run(int first, std::span<double> milliseconds) {
  events_.clear();
  last_events_.clear();
  try {
    for (size_t index = 0; index < milliseconds.size(); ++index) {
      enqueue(commands_.at(first + index));
      last_events_.push_back(events_.size() - 1);
      if (index % kCommandsPerFlush == 1) queue_.flush();
    }
  } catch (...) {
    clFinish(queue_());  // copies that are under way must not outlive the caller's memory
    throw;
  }
  queue_.finish();
  cl::Event::waitForEvents(events_);  // unlike finishing, this reports a command that failed

  cl_ulong previous = events_[0].getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  for (size_t index = 0; index < milliseconds.size(); ++index) {
    const cl_ulong end = std::max(previous, events_[last_events_[index]].getProfilingInfo<CL_PROFILING_COMMAND_END>());
    milliseconds[index] = static_cast<double>(end - previous) / 1e6;
    previous = end;
  }
}

}  // namespace layerscope::opencl
