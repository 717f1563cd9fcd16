#include <layerscope/kernel.h>
#include <layerscope/plugin.h>

#include "base/problem.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

/// The kernels of one operation, which take a single layer.
struct Family {
  void (*arrange)(const ls_problem& problem) = nullptr;
  KernelPointer (*prepare)(const ls_problem& problem) = nullptr;
};

Family family_of(ls_operation operation) {
  switch (operation) {
    default:
      return {};
  }
}

int32_t accept(ls_problem* problem, const char** reason) {
  const Family family = family_of(problem->layers->operation);
  if (family.prepare == nullptr) {
    *reason = "it has no kernel for this operation";
    return 0;
  }
  family.arrange(*problem);
  return 1;
}

KernelPointer prepare(const ls_problem& problem) { return family_of(problem.layers->operation).prepare(problem); }

}  // namespace
}  // namespace layerscope::cpu

const ls_plugin* layerscope_plugin() {
  return layerscope::kit::make_plugin<layerscope::cpu::accept, layerscope::cpu::prepare>("cpu");
}
