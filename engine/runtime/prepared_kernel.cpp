#include "engine/runtime/prepared_kernel.h"

#include "engine/graph/error.h"
#include "engine/runtime/device.h"

namespace layerscope {

PreparedKernel::PreparedKernel(const Plugin& plugin, ls_problem problem) : plugin_(plugin) {
  problem.device = plugin.device();
  kernel_ = plugin.functions().prepare(&problem, &info_);
  if (kernel_ == nullptr && plugin.has_devices()) refuse_for_device(plugin);
  if (kernel_ == nullptr) refuse("Memory ran out while the ", plugin.name(), " plugin packed weights");
  name_ = plugin.label() + " " + info_.name;
}

}  // namespace layerscope
