#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/auxv.h>

#include <array>
#include <climits>

#include "engine/platform/machine.h"
#include "engine/platform/system.h"
#include "engine/platform/systems/arm_features.h"

namespace layerscope {

std::filesystem::path program_path() {
  static const char inside = 0;
  Dl_info symbol{};
  link_map* holder = nullptr;
  dladdr1(&inside, &symbol, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  if (holder == nullptr || *holder->l_name == 0) return std::filesystem::read_symlink("/proc/self/exe");
  // The name may be relative to a working directory that has changed since; the origin is not.
  std::array<char, PATH_MAX> origin{};
  dlinfo(holder, RTLD_DI_ORIGIN, origin.data());
  return std::filesystem::weakly_canonical(origin.data() / std::filesystem::path(holder->l_name).filename());
}

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

#ifdef __aarch64__
bool has_arm_dot_product() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#endif

}  // namespace layerscope
