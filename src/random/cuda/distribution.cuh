// Chooses the kernel for a fill from one sampler. The build compiles it for each distribution, through
// WARPDICE_DEFINE_CUDA_FILL.
#pragma once

#include "random/cuda/compound.cuh"
#include "random/cuda/plain.cuh"
#include "random/cuda/runs.cuh"
#include "random/cuda/sources.cuh"
#include "random/cuda/strided.cuh"

namespace warpdice::random::cuda {

/// Only the cheapest samplers are held back by the strided driver, so only they get kernels of their own for half
/// precision.
template <class Sampler>
inline constexpr bool kHasHalfKernel =
    !Sampler::kRejects && (Sampler::kCosts.in_f32 == Cost::memory || Sampler::kCosts.in_f32 == Cost::light);

template <class Source>
void launch_source(const Launcher& launcher, const ElementRequest& request, const Source& source) {
  if (is_contiguous(request)) {
    launch_fill(launcher, typed<typename Source::Out>(request.draws), source);
    return;
  }
  launch_runs(launcher, request, source);
}

/// Returns false, and does nothing, if it has no kernel for the output's type.
template <class Sampler, class Real, bool IsBounded>
bool launch_reals(const Launcher& launcher, const ElementRequest& request) {
  const ScalarSource<Sampler, Real> source{setup_in<detail::Setup<Sampler, Real>>(request.setup)};
  if (request.draws.width == sizeof(Real)) {
    if constexpr (kIsGamma<Sampler> && Sampler::kHasSqueeze) {
      if (GammaEstimator<Real>::covers(source.setup)) {
        launch_source(launcher, request, GammaSource<Sampler, Real>{source, GammaEstimator<Real>(source.setup)});
        return true;
      }
    }
    launch_source(launcher, request, source);
    return true;
  }
  if constexpr (sizeof(Real) == 4 && kHasHalfKernel<Sampler>) {
    launch_source(
        launcher, request,
        HalfSource<Sampler, IsBounded>{source, runtime::code_of(request.target.dtype), request.support.fixed});
    return true;
  } else {
    return false;
  }
}

template <class Sampler>
void launch_integers(const Launcher& launcher, const ElementRequest& request) {
  const ScalarSource<Sampler, double> source{setup_in<detail::Setup<Sampler, double>>(request.setup)};
  if constexpr (Sampler::kIsPick) {
    if (request.has_shortcut) {
      launch_source(launcher, request, PickSource<Sampler>{{source}});
      return;
    }
  }
  if constexpr (Sampler::kHasSearch) {
    if (const auto search = cached_search(request)) {
      launch_source(launcher, request, SearchSource<Sampler>{{source}, *search});
      return;
    }
  }
  if constexpr (kIsPoisson<Sampler> || kIsBinomial<Sampler>) {
    if (HatEstimator<Sampler>::covers(source.setup)) {
      launch_source(launcher, request, HatSource<Sampler>{source, HatEstimator<Sampler>(source.setup)});
      return;
    }
  }
  launch_source(launcher, request, source);
}

template <class Sampler, class Real>
bool launch_consecutive(const Launcher& launcher, const ElementRequest& request) {
  if constexpr (Sampler::kIsInteger) {
    launch_integers<Sampler>(launcher, request);
    return true;
  } else {
    if constexpr (Sampler::kHasShortcut) {
      if (request.has_shortcut) {
        return launch_reals<typename Sampler::Shortcut, Real, Sampler::kIsBounded>(launcher, request);
      }
    }
    return launch_reals<Sampler, Real, Sampler::kIsBounded>(launcher, request);
  }
}

template <class Sampler, class Real>
void launch_in_precision(const Launcher& launcher, const ElementRequest& request) {
  if constexpr (Sampler::kIsCompound) {
    if (has_runs_for_stages(request)) {
      launch_compound<Sampler, Real>(launcher, request);
      return;
    }
  } else {
    if (!request.has_arrays && has_long_runs(request) && launch_consecutive<Sampler, Real>(launcher, request)) {
      return;
    }
    if (has_rows(request)) {
      launch_strided<Sampler, Real>(launcher, request);
      return;
    }
  }
  launch_plain<Sampler, Real>(launcher, request);
}

template <class Sampler>
void launch_from(const Launcher& launcher, const ElementRequest& request) {
  if constexpr (!Sampler::kIsInteger) {
    if (request.target.dtype != DType::f64) {
      launch_in_precision<Sampler, float>(launcher, request);
      return;
    }
  }
  launch_in_precision<Sampler, double>(launcher, request);
}

}  // namespace warpdice::random::cuda

#define WARPDICE_DEFINE_CUDA_FILL(Sampler)                                                     \
  void warpdice::random::cuda::launch_elements(Tag<detail::Sampler>, const Launcher& launcher, \
                                               const ElementRequest& request) {                \
    launch_from<detail::Sampler>(launcher, request);                                           \
  }
