// Makes the processor look like one with AVX2 alone to the process that calls hide_avx512(). ONNX Runtime and ncnn have
// no setting for that, so Linux is asked to trap the CPUID instruction, and the answer is edited.

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>

namespace {

constexpr unsigned kExtendedFeatures = 7;
constexpr unsigned kAvx512InEbx = 0xDC230000;
constexpr unsigned kAvx512InEcx = 0x00005842;
constexpr unsigned kAvx512AndAmxInEdx = 0x03C0010C;
constexpr unsigned char kCpuid[] = {0x0F, 0xA2};

bool trap_cpuid(bool trapped) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, trapped ? 0 : 1) == 0; }

void answer_cpuid(int signal, siginfo_t* /*information*/, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (std::memcmp(std::bit_cast<const void*>(registers[REG_RIP]), kCpuid, sizeof kCpuid) != 0) {
    std::signal(signal, SIG_DFL);
    return;
  }
  const auto leaf = static_cast<unsigned>(registers[REG_RAX]);
  const auto subleaf = static_cast<unsigned>(registers[REG_RCX]);
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  trap_cpuid(false);
  __cpuid_count(leaf, subleaf, eax, ebx, ecx, edx);
  trap_cpuid(true);
  if (leaf == kExtendedFeatures && subleaf == 0) {
    ebx &= ~kAvx512InEbx;
    ecx &= ~kAvx512InEcx;
    edx &= ~kAvx512AndAmxInEdx;
  } else if (leaf == kExtendedFeatures) {
    // AVX-VNNI, bf16 and AVX10.
    eax = ebx = ecx = edx = 0;
  }
  registers[REG_RAX] = eax;
  registers[REG_RBX] = ebx;
  registers[REG_RCX] = ecx;
  registers[REG_RDX] = edx;
  registers[REG_RIP] += sizeof kCpuid;
}

}  // namespace

/// Covers this thread and those that it starts. False if the processor or the kernel cannot trap CPUID.
extern "C" bool hide_avx512() {
  struct sigaction action {};
  action.sa_sigaction = answer_cpuid;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGSEGV, &action, nullptr) == 0 && trap_cpuid(true);
}
