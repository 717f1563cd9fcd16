#include <dlfcn.h>
#include <sys/sysctl.h>

#include <algorithm>
#include <string>

#include "engine/platform/machine.h"
#include "engine/platform/system.h"
#include "engine/platform/systems/arm_features.h"

namespace layerscope {

std::filesystem::path program_path() {
  static const char inside = 0;
  Dl_info holder{};
  dladdr(&inside, &holder);
  return std::filesystem::canonical(holder.dli_fname);
}

int available_cores() {
  int cores = 0;
  size_t size = sizeof cores;
  sysctlbyname("hw.activecpu", &cores, &size, nullptr, 0);
  return std::max(cores, 1);
}

#ifdef __aarch64__
bool has_arm_dot_product() { return true; }  // Every Mac with an Arm processor has it.
#endif

}  // namespace layerscope
