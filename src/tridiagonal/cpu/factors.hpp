// What the CPU keeps of matrices that it has factored.
#pragma once

#include "tridiagonal/cpu/kernels.hpp"

namespace warpdice::tridiagonal::cpu {

/// The distinct matrices of the jobs.
uint64_t distinct_count(const Jobs& jobs);

/// Factors begin with this. Thomas's factors of tridiagonal matrices follow, for strips. If there is only one matrix,
/// its factors from band_lu.inc come last, which also serve a single job, five diagonals and pivoting.
struct alignas(64) FactorsHead {
  /// The status of a solve with the last factors, or kUntrusted if there are none.
  uint32_t lu_status;
  /// If false, no matrix has factors from Thomas's algorithm that can be trusted.
  bool has_thomas;
  std::size_t thomas_bytes;

  [[nodiscard]] const std::byte* thomas() const { return reinterpret_cast<const std::byte*>(this + 1); }
  [[nodiscard]] const std::byte* lu() const { return thomas() + thomas_bytes; }
};

/// The elements in a line of Thomas's factors.
uint64_t line_of_factors(const Work& work);

inline ThomasKernels thomas_for(const Work& work) {
  return WARPDICE_FOR_ISA(work.device.isa(), thomas_kernels)(work.type);
}
inline LuKernels lu_for(const Work& work) { return WARPDICE_FOR_ISA(work.device.isa(), lu_kernels)(work); }

}  // namespace warpdice::tridiagonal::cpu
