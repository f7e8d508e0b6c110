// Whole numbers: counts and picks.
#include "random/count_table.hpp"
#include "random/cuda/sources.cuh"
#include "random/sampler_choice.hpp"
#include "warpdice/kernel/samplers.hpp"

namespace warpdice::random::cuda {
namespace {

/// Settles nearly every value from the upper half of its first word. The rest start over at attempt 0.
template <class Sampler>
struct GlancingSource : ScalarSource<Sampler, double> {
  static constexpr Cost kCost = Cost::light_arithmetic;
  static constexpr std::uint32_t kFirstRetry = 0;

  template <class Glance>
  __device__ __forceinline__ auto make_at_a_glance(const Draws<void>& draws, std::uint64_t group,
                                                   const Glance& glance) const {
    const detail::PhiloxBlock uppers = philox_block(this->first_keys().item[0], draws.stream, group);
    Made<std::uint64_t, 4> made{};
#pragma unroll
    for (unsigned slot = 0; slot < 4; ++slot) {
      made.put(slot, glance(detail::word_of(uppers, slot)));
    }
    return made;
  }
};

template <class Sampler>
struct PickSource : GlancingSource<Sampler> {
  __device__ __forceinline__ auto make(const Draws<void>& draws, std::uint64_t group, Place /*first*/) const {
    return this->make_at_a_glance(draws, group,
                                  [&](std::uint32_t upper) { return Sampler::glance(this->setup, upper); });
  }
};

__device__ __forceinline__ CountTable& shared_table() {
  __shared__ CountTable table;
  return table;
}

template <class Sampler>
struct TableSource : GlancingSource<Sampler> {
  CountTable table;
  CountOrigin origin;

  __device__ __forceinline__ void share_tables() const {
    for (unsigned k = threadIdx.x; k < sizeof table / sizeof(uint2); k += blockDim.x) {
      reinterpret_cast<uint2*>(shared_table().cell)[k] = reinterpret_cast<const uint2*>(table.cell)[k];
    }
  }

  __device__ __forceinline__ auto make(const Draws<void>& draws, std::uint64_t group, Place /*first*/) const {
    // Only a binomial ever counts down.
    const CountOrigin from = Sampler::kKind == detail::DrawKind::binomial ? origin : CountOrigin{};
    return this->make_at_a_glance(draws, group, [&](std::uint32_t upper) {
      return from.pick(shared_table().cell[upper >> (32 - CountTable::kBits)]);
    });
  }
};

template <class Sampler>
void fill_picks(const Launcher& launcher, const Draws<void>& draws, const typename Sampler::Setup& setup) {
  const ScalarSource<Sampler, double> source(draws.seed, setup);
  if (Sampler::can_glance(setup)) {
    launch_fill(launcher, draws, PickSource<Sampler>{{source}});
  } else if constexpr (Sampler::kKind != detail::DrawKind::bernoulli) {
    launch_fill(launcher, draws, source);
  }
}

struct NegativeBinomialJob {
  CountRequest request;
  runtime::cuda::FaultSlot* faults;
};

__global__ void negative_binomial_kernel(const __grid_constant__ NegativeBinomialJob job) {
  using Rules = detail::NegativeBinomialRules;
  const Draws<void>& draws = job.request.draws;
  const std::uint64_t element = number_in_launch();
  if (element >= draws.count) {
    return;
  }
  std::int64_t value = -1;
  if (element_valid<Rules>(job.request.operands, element)) {
    const detail::Parameters<double> parameters = parameters_of<Rules>(job.request.operands, element);
    kernel::Generator generator(Seed{draws.seed}, Stream{draws.stream}, offset_of(draws) + element);
    value = generator.draw(kernel::NegativeBinomial<>(parameters.first, parameters.second));
  } else {
    runtime::cuda::report(job.faults, fault_at<true>(job.request.operands, element));
  }
  store_one(draws, element, static_cast<std::uint64_t>(value));
}

template <class Sampler>
void fill_counts(const Launcher& launcher, const CountRequest& request) {
  if (has_arrays(request.operands)) {
    fill_with_arrays<Sampler, double>(launcher, request.draws, request.operands);
    return;
  }
  const auto setup = element_setup<Sampler>(request.operands, 0).setup;
  if constexpr (Sampler::kGlances) {
    fill_picks<Sampler>(launcher, request.draws, setup);
  } else {
    const ScalarSource<Sampler, double> source(request.draws.seed, setup);
    if constexpr (Sampler::kRejects) {
      if (const auto table = count_table(request)) {
        launch_fill(launcher, request.draws, TableSource<Sampler>{{source}, *table, count_origin(request)});
        return;
      }
    }
    launch_fill(launcher, request.draws, source);
  }
}

}  // namespace

void Launcher::operator()(const CountRequest& request) const {
  AllCounts::with(request.kind, [&]<class Sampler>(Sampler) {
    if constexpr (Sampler::kKind == detail::DrawKind::negative_binomial) {
      check_arrays(request.operands);
      launch_each(negative_binomial_kernel, request.draws.count, {request, runtime::cuda::fault_slot(device)});
    } else {
      fill_counts<Sampler>(*this, request);
    }
  });
}

template <class Sampler>
void Launcher::operator()(const PickRequest<Sampler>& request) const {
  fill_picks<Sampler>(*this, request.draws, request.setup);
}

template void Launcher::operator()(const PickRequest<detail::IntegersSampler>&) const;
template void Launcher::operator()(const PickRequest<detail::CategoricalSampler>&) const;

void Launcher::operator()(const IntegerArraysRequest& request) const {
  fill_with_arrays<detail::IntegersSampler, double>(*this, request.draws, request.operands);
}

}  // namespace warpdice::random::cuda
