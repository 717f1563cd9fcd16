#include "engine/runtime/prepared_kernel.h"

#include "engine/graph/error.h"

namespace layerscope {

PreparedKernel::PreparedKernel(const Plugin& plugin, const ls_problem& problem)
    : functions_(&plugin.functions()), kernel_(functions_->prepare(&problem, &info_)) {
  if (kernel_ == nullptr) refuse("Memory ran out while the ", plugin.name(), " plugin packed weights");
  name_ = plugin.label() + " " + info_.name;
}

}  // namespace layerscope
