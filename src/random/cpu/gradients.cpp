// The elements of gradients' jobs. They are scalar code, so AVX-512 shares the copy of AVX2.
#if defined(__AVX512F__)

#include "random/gradients/jobs.hpp"

#define WARPDICE_DEFINE(AnyJob)                                                                        \
  void warpdice::random::gradients::WARPDICE_ISA::run_elements(const AnyJob& job, std::uint64_t first, \
                                                               std::uint64_t end) {                    \
    avx2::run_elements(job, first, end);                                                               \
  }
WARPDICE_FOR_EACH_JOB(WARPDICE_DEFINE)
#undef WARPDICE_DEFINE

#else

#include "random/gradients/elements.hpp"

namespace warpdice::random::gradients::WARPDICE_ISA {

void run_elements(const DerivativeJob& job, std::uint64_t first, std::uint64_t end) {
  with_formula(job.id, [&]<class Formula>(Formula) {
    for (std::uint64_t element = first; element < end; ++element) {
      differentiate<Formula>(job, element);
    }
  });
}

#define WARPDICE_DEFINE(AnyJob)                                                  \
  void run_elements(const AnyJob& job, std::uint64_t first, std::uint64_t end) { \
    for (std::uint64_t element = first; element < end; ++element) {              \
      run_element(job, element);                                                 \
    }                                                                            \
  }
WARPDICE_DEFINE(SumJob)
WARPDICE_DEFINE(DirichletRowJob)
WARPDICE_DEFINE(DirichletPartJob)
WARPDICE_DEFINE(CovarianceJob)
#undef WARPDICE_DEFINE

}  // namespace warpdice::random::gradients::WARPDICE_ISA

#endif
