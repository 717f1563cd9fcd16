#include "engine/platform/machine.h"

#include <cpu_features_macros.h>
#include <sched.h>

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#endif

namespace layerscope {

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

#if defined(CPU_FEATURES_ARCH_X86)

std::string processor_name() {
  const std::string padded = cpu_features::GetX86Info().brand_string;
  return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

std::vector<std::string> supported_instruction_sets() {
  const cpu_features::X86Features has = cpu_features::GetX86Info().features;
  const bool avx2 = has.avx2 && has.fma3 && has.f16c && has.bmi1 && has.bmi2 && has.aes && has.pclmulqdq;
  std::vector<std::string> names;
  if (avx2 && has.avx512f && has.avx512vl && has.avx512bw && has.avx512dq && has.avx512vnni)
    names.emplace_back("avx512");
  if (avx2) names.emplace_back("avx2");
  names.emplace_back("baseline");
  return names;
}

#else

std::string processor_name() { return "arm64"; }

std::vector<std::string> supported_instruction_sets() { return {"neon"}; }

#endif

}  // namespace layerscope
