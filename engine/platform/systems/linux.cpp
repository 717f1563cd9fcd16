#include <sched.h>
#include <sys/auxv.h>

#include "engine/platform/machine.h"
#include "engine/platform/system.h"
#include "engine/platform/systems/arm_features.h"

namespace layerscope {

std::filesystem::path program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

#ifdef __aarch64__
bool has_arm_dot_product() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#endif

}  // namespace layerscope
