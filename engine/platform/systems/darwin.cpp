#include <mach-o/dyld.h>
#include <sys/sysctl.h>

#include <algorithm>
#include <string>

#include "engine/platform/machine.h"
#include "engine/platform/system.h"
#include "engine/platform/systems/arm_features.h"

namespace layerscope {

std::filesystem::path program_path() {
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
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
