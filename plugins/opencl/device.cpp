#include "device.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <tuple>

#include "program_source.h"

namespace layerscope::opencl {
namespace {

constexpr size_t kLongestLog = 2000;
constexpr cl_ulong kLocalBytesNeeded = 32 << 10;

/// Holds a device to the least that OpenCL promises: a way around a faulty driver, and how tests reach those paths.
bool wants_plain_programs() {
  const char* setting = std::getenv("LAYERSCOPE_OPENCL_PLAIN");
  return setting != nullptr && std::string_view(setting) == "1";
}

/// Some drivers pad their texts.
std::string trimmed(const std::string& text) {
  const std::string blanks(" \t\n\0", 4);
  const size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

int group_limit(const cl::Device& device) {
  return static_cast<int>(std::min({device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                    device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0), size_t{1024}}));
}

/// The full profile brings 64-bit integers, infinities and rounding to nearest.
bool is_usable(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0 &&
         trimmed(device.getInfo<CL_DEVICE_PROFILE>()) == "FULL_PROFILE" &&
         device.getInfo<CL_DEVICE_OPENCL_C_VERSION>() >= "OpenCL C 1.2" && group_limit(device) >= kSmallestGroup &&
         device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() >= kLocalBytesNeeded;
}

// NOLINTNEXTLINE(bugprone-exception-escape): assigning releases a handle, which the bindings check
struct Candidate {
  cl::Device device;
  std::tuple<bool, bool, cl_uint> promise;
};

/// One broken driver must not hide the others.
void add_candidates(const cl::Platform& platform, std::vector<Candidate>& candidates) try {
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  for (const cl::Device& device : devices) {
    if (!is_usable(device)) continue;
    cl_bool shares_memory = CL_TRUE;
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory);
    const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
    candidates.push_back({device, {is_gpu, shares_memory == CL_FALSE, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()}});
  }
} catch (const cl::Error&) {
  return;
}

}  // namespace

Device::Device(const cl::Device& device, const std::filesystem::path& cache_folder)
    : device_(device),
      name_(trimmed(device.getInfo<CL_DEVICE_NAME>())),
      driver_(trimmed(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>()) + ' ' +
              trimmed(device.getInfo<CL_DRIVER_VERSION>())),
      cache_(cache_folder, name_ + '\n' + driver_ + '\n' + device.getInfo<CL_DEVICE_VERSION>()),
      // Kernels count bytes in 32 bits.
      largest_buffer_(
          static_cast<int64_t>(std::min<cl_ulong>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), UINT32_MAX))),
      largest_group_(wants_plain_programs() ? kSmallestGroup : group_limit(device)) {
  if (wants_plain_programs()) {
    options_ += " -DPLAIN";
  } else if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options_ += " -cl-fp32-correctly-rounded-divide-sqrt -DROUNDS_CORRECTLY";
  }
}

const cl::Context& Device::context() {
  std::call_once(context_made_, [this] { context_ = cl::Context(device_); });
  return context_;
}

cl::Buffer Device::read_only_buffer(const void* bytes, size_t size) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): with these flags the driver only reads
  return {context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, const_cast<void*>(bytes)};
}

Program Device::program(const ProgramRequest& request) {
  const std::lock_guard lock(programs_mutex_);
  const std::string key = request.files.back() + ' ' + request.options;
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;

  const std::string source = program_source(request.files);
  for (int group = request.largest_group; group >= request.smallest_group; group /= 2) {
    if (group > largest_group_) continue;
    const cl::Program program =
        compiled(source, options_ + " -DGROUP=" + std::to_string(group) + ' ' + request.options);
    // A kernel that needs many registers allows fewer work items than the device does.
    if (cl::Kernel(program, "run").getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_) >= group) {
      return programs_[key] = {program, group};
    }
  }
  return programs_[key];
}

cl::Program Device::compiled(const std::string& source, const std::string& options) {
  const std::string key = options + '\n' + source;
  if (const std::optional<std::string> binary = cache_.find(key)) {
    try {
      cl::Program program(context(), {device_}, {{binary->begin(), binary->end()}});
      program.build({device_}, options.c_str());
      return program;
    } catch (const cl::Error&) {
      // A driver may reject its own binary after an update that left its version as it was.
    }
  }
  cl::Program program(context(), source);
  try {
    program.build({device_}, options.c_str());
  } catch (const cl::BuildError&) {
    throw std::runtime_error("the driver did not compile a kernel: " +
                             program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_).substr(0, kLongestLog));
  }
  const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
  cache_.keep(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
  return program;
}

void find_devices(const std::filesystem::path& cache_folder, std::deque<Device>& devices) {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return;  // the loader reports having no driver as an error
  }
  std::vector<Candidate> candidates;
  for (const cl::Platform& platform : platforms) add_candidates(platform, candidates);
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::promise);
  for (const Candidate& candidate : candidates) devices.emplace_back(candidate.device, cache_folder);
}

}  // namespace layerscope::opencl
