#pragma once

#include <layerscope/plugin.h>

#include <memory>
#include <new>
#include <span>
#include <string>
#include <vector>

/// C++ conveniences for writing a plugin.
namespace layerscope::kit {

class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const = 0;

  // A kernel's constructor fills these in; ls_kernel_info explains them.
  std::string name;
  bool emulated = false;
  int64_t resident_bytes = 0;
  int64_t shared_scratch_bytes = 0;
  int64_t thread_scratch_bytes = 0;
  std::vector<int64_t> phase_items;
};

using Accept = int32_t (*)(ls_problem* problem, const char** reason);
using Prepare = std::unique_ptr<Kernel> (*)(const ls_problem& problem);

template <Accept accept, Prepare prepare>
const ls_plugin* make_plugin(const char* name, std::span<const ls_definition> definitions = {}) {
  static const ls_plugin plugin{
      LS_INTERFACE_VERSION,
      name,
      accept,
      [](const ls_problem* problem, ls_kernel_info* info) -> ls_kernel* {
        try {
          Kernel* kernel = prepare(*problem).release();
          *info = {kernel->name.c_str(),         kernel->emulated,
                   kernel->resident_bytes,       kernel->shared_scratch_bytes,
                   kernel->thread_scratch_bytes, static_cast<int32_t>(kernel->phase_items.size()),
                   kernel->phase_items.data()};
          return reinterpret_cast<ls_kernel*>(kernel);
        } catch (const std::bad_alloc&) {
          return nullptr;
        }
      },
      [](const ls_kernel* kernel, const ls_buffers* buffers, int32_t phase, int64_t first_item, int64_t end_item) {
        reinterpret_cast<const Kernel*>(kernel)->run(*buffers, phase, first_item, end_item);
      },
      [](ls_kernel* kernel) { delete reinterpret_cast<Kernel*>(kernel); },
      static_cast<int32_t>(definitions.size()),
      definitions.data()};
  return &plugin;
}

}  // namespace layerscope::kit
