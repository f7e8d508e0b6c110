#include "runtime/cpu/cpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "runtime/fail.hpp"

namespace warpdice::runtime::cpu {
namespace {

Isa processor_isa() {
#if defined(__x86_64__)
  // These also check that the operating system saves the registers.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi")) {
    return Isa::baseline;
  }
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return wide ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

Isa environment_limit() {
  const char* const name = std::getenv("WARPDICE_ISA");
  if (name == nullptr || *name == '\0') {
    return Isa::avx512;
  }
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
    if (to_string(isa) == name) {
      return isa;
    }
  }
  fail("WARPDICE_ISA must be baseline, avx2 or avx512, got '{}'", name);
}

}  // namespace

Isa widest_isa() {
  static const Isa widest = std::min(processor_isa(), environment_limit());
  return widest;
}

std::string model_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (const auto colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return "CPU";
}

}  // namespace warpdice::runtime::cpu
