#include "engine/platform/machine.h"

#ifdef __x86_64__
#include <cpuid.h>

#include <array>
#include <cstring>
#else
#include "engine/platform/systems/arm_features.h"
#endif

namespace layerscope {

#ifdef __x86_64__

namespace {

/// EAX, EBX, ECX and EDX; zeros for a leaf that the processor lacks.
std::array<unsigned, 4> processor_leaf(unsigned leaf) {
  std::array<unsigned, 4> words{};
  __get_cpuid(leaf, words.data(), &words[1], &words[2], &words[3]);
  return words;
}

}  // namespace

std::string processor_name() {
  const std::array brand{processor_leaf(0x80000002), processor_leaf(0x80000003), processor_leaf(0x80000004)};
  std::array<char, sizeof brand + 1> letters{};
  std::memcpy(letters.data(), brand.data(), sizeof brand);
  std::string name = letters.data();
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

std::vector<std::string> supported_instruction_sets() {
  __builtin_cpu_init();
  const bool f16c = (processor_leaf(1)[2] & bit_F16C) != 0;  // Clang's built-in does not know this one.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && f16c &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vnni");
  std::vector<std::string> names;
  if (avx512) names.emplace_back("avx512");
  if (avx2) names.emplace_back("avx2");
  names.emplace_back("baseline");
  return names;
}

#else

std::string processor_name() { return "arm64"; }

std::vector<std::string> supported_instruction_sets() {
  if (has_arm_dot_product()) return {"dotprod", "neon"};
  return {"neon"};
}

#endif

}  // namespace layerscope
