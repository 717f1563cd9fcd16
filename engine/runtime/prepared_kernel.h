#pragma once

#include "engine/runtime/plugin.h"

namespace layerscope {

/// A kernel with its weights packed. It is immutable, so plans and threads share it.
class PreparedKernel {
 public:
  /// `problem` is one that the plugin has accepted whole.
  PreparedKernel(const Plugin& plugin, ls_problem problem);
  ~PreparedKernel() { plugin_.functions().release(kernel_); }
  PreparedKernel(const PreparedKernel&) = delete;
  PreparedKernel& operator=(const PreparedKernel&) = delete;

  const Plugin& plugin() const { return plugin_; }
  const ls_kernel* handle() const { return kernel_; }
  const ls_kernel_info& info() const { return info_; }
  /// "cpu/avx2 conv int8".
  const std::string& name() const { return name_; }

  /// Only on the host; a DeviceQueue runs the others.
  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const {
    plugin_.functions().run(kernel_, &buffers, phase, first_item, end_item);
  }

 private:
  Plugin plugin_;
  ls_kernel_info info_{};
  ls_kernel* kernel_;
  std::string name_;
};

}  // namespace layerscope
