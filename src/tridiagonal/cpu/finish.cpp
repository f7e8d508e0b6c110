// Compiled once for each instruction set, since compensated arithmetic relies on the fused multiply-add.
#include "tridiagonal/cpu/finish.hpp"

#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {
namespace {

template <class T, unsigned Band>
struct Compensated {
  using Scalar = double;
  using Real = Scalar;
  enum { kBand = Band, kPartRows = Band == 1 ? kOpenRows : kRingRows };
  static constexpr bool kKeepsPivots = true;

  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) { return __builtin_fma(a, b, c); }

  WARPDICE_TRIDIAGONAL_NAMES_FOR(T)
#include "tridiagonal/portable/compensated.inc"
};

template <class T, unsigned Band>
void finish_band(const Work<T>& work, Place place, const FinishOptions& options, void* workspace) {
  using Family = Compensated<T, Band>;
  static_assert(sizeof(typename Family::Pivot) * Family::kPartRows <= kPivotBytesInPart);
  auto* const pivots = static_cast<typename Family::Pivot*>(workspace);
  auto* const checkpoints = reinterpret_cast<double*>(pivots + options.segment_parts * Family::kPartRows);
  const typename Family::Sweep sweep{&work.jobs, &work.arrays, place, checkpoints, 1, options.segment_parts, pivots};
  Family::finish(&sweep, options.wanted, options.may_pivot);
}

}  // namespace

template <class T>
void finish_job(const Work<T>& work, Place place, const FinishOptions& options, void* workspace) {
  (work.jobs.periodic != 0 ? finish_band<T, 2> : finish_band<T, 1>)(work, place, options, workspace);
}

template void finish_job(const Work<float>&, Place, const FinishOptions&, void*);
template void finish_job(const Work<double>&, Place, const FinishOptions&, void*);

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
