// The CPU's fill of a chunk from one distribution. The build compiles it for each, through WARPDICE_DEFINE_CPU_FILL.
#pragma once

#include "random/cpu/direct.hpp"
#include "random/cpu/ordinary_exponential.hpp"
#include "random/cpu/picks.hpp"
#include "random/cpu/stages.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

/// The chunk of a compound sampler: a fill for each stage, whose parameters are worked out a pack at a time.
template <class Sampler, class Real, class... Stage>
class CompoundFiller {
 public:
  explicit CompoundFiller(const ChunkJob& job) : job_(job), count_(job.chunk.count) {}

  bool run(Real* out) {
    (draw_stage<Stage>(), ...);
    bool all_valid = true;
    for (unsigned first = 0; first < count_; first += Pack::kSize) {
      const typename F::Parameters parameters = parameters_at(first);
      Pack value = Sampler::template value<F>(parameters, drawn_at(first));
      if (has_arrays(job_)) {
        const auto valid = detail::takes_parameters<Sampler, F>(parameters, job_.target.dtype == DType::i32);
        all_valid = all_valid && valid.clear_bits() == 0;
        value = choose(valid, value, F::not_a_number());
      }
      value.store(given_[0] + first);
    }
    __builtin_memcpy(out, given_[0], count_ * sizeof(Real));
    return all_valid;
  }

 private:
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;

  /// Lanes past the chunk's end repeat its last element.
  [[nodiscard]] WARPDICE_FUNCTION Pack parameter_at(int k, unsigned first) const {
    const auto* const array = static_cast<const Real*>(job_.arrays[k]);
    if (k >= Sampler::kParameters || array == nullptr) {
      return as<Real>(job_.numbers[k]);
    }
    Real lanes[Pack::kSize];
    for (unsigned lane = 0; lane < Pack::kSize; ++lane) {
      lanes[lane] = array[smaller(first + lane, count_ - 1)];
    }
    return Pack::load(lanes);
  }

  [[nodiscard]] WARPDICE_FUNCTION typename F::Parameters parameters_at(unsigned first) const {
    return {parameter_at(0, first), parameter_at(1, first), parameter_at(2, first), parameter_at(3, first)};
  }

  [[nodiscard]] WARPDICE_FUNCTION typename F::Stages drawn_at(unsigned first) const {
    typename F::Stages stages{};
    WARPDICE_UNROLL
    for (int k = 0; k < int{sizeof...(Stage)}; ++k) {
      stages.value[k] = k < stages_done_ ? Pack::load(drawn_[k] + first) : F::real(0);
    }
    return stages;
  }

  template <class OneStage>
  WARPDICE_FUNCTION void draw_stage() {
    static_assert(!OneStage::kIsPick && (sizeof(Real) == 8 || !OneStage::kIsInteger),
                  "a stage gives the compound's type");
    const int number = stages_done_;
    ChunkJob job{};
    job.seed = detail::seed_of_part(job_.seed, Sampler::kKind, static_cast<std::uint64_t>(number));
    job.stream = job_.stream;
    job.chunk = job_.chunk;
    job.out = drawn_[number];
    job.target.dtype = kDTypeOf<Real>;
    if (number == 0 && !has_arrays(job_)) {
      using Scalar = detail::ScalarFormulas<Real>;
      const auto parameters = Sampler::template stage<Scalar>(0, numbers_of<Real>(job_), typename Scalar::Stages{});
      const Real numbers[]{parameters.first, parameters.second, parameters.third, parameters.fourth};
      for (int k = 0; k < kMaxParameters; ++k) {
        job.numbers[k] = number_from(numbers[k]);
      }
    } else {
      for (unsigned first = 0; first < count_; first += Pack::kSize) {
        const auto parameters = Sampler::template stage<F>(number, parameters_at(first), drawn_at(first));
        const Pack packs[]{parameters.first, parameters.second, parameters.third, parameters.fourth};
        WARPDICE_UNROLL
        for (int k = 0; k < OneStage::kParameters; ++k) {
          packs[k].store(given_[k] + first);
        }
      }
      for (int k = 0; k < OneStage::kParameters; ++k) {
        job.arrays[k] = given_[k];
      }
    }
    // A stage's parameters are bad only where the compound's are, and run() checks those.
    fill_chunk(Tag<OneStage>{}, job);
    __builtin_memset(drawn_[number] + count_, 0, (rounded_up(count_, kRun) - count_) * sizeof(Real));
    stages_done_ = number + 1;
  }

  const ChunkJob& job_;
  unsigned count_;
  int stages_done_ = 0;
  alignas(64) Real drawn_[sizeof...(Stage)][kSmallChunkSize];
  alignas(64) Real given_[kMaxParameters][kSmallChunkSize];
};

template <class Sampler, class Real, class... Stage>
bool run_compound(detail::TypeList<Stage...> /*stages*/, const ChunkJob& job, Real* out) {
  return CompoundFiller<Sampler, Real, Stage...>(job).run(out);
}

template <class Shortcut, class Parent, class Real>
bool run_shortcut(const ChunkJob& job, Real* out) {
  if constexpr (kIsDirect<Shortcut>) {
    run_direct(Shortcut::kKind, job, out, words_to_values<Shortcut, Real>);
    return true;
  } else {
    return run_sampler(kSamplerCode<Shortcut, Real, Parent>, job, out);
  }
}

template <class Sampler, class Real>
bool fill_values(const ChunkJob& job, Real* out) {
  if constexpr (Sampler::kIsCompound) {
    return run_compound<Sampler>(typename Sampler::StageList{}, job, out);
  } else {
    using F = detail::ScalarFormulas<Real>;
    if constexpr (Sampler::kHasShortcut) {
      if (!has_arrays(job) && Sampler::template has_shortcut<F>(Sampler::template setup<F>(numbers_of<Real>(job)))) {
        return run_shortcut<typename Sampler::Shortcut, Sampler>(job, out);
      }
    } else if constexpr (std::is_same_v<Sampler, detail::ExponentialSampler>) {
      if (!has_arrays(job) && as<Real>(job.numbers[0]) >= F::kOrdinaryScale) {
        return run_shortcut<OrdinaryExponential<Sampler>, Sampler>(job, out);
      }
    }
    return run_sampler(kSamplerCode<Sampler, Real>, job, out);
  }
}

template <class Sampler>
bool fill_chunk_from(const ChunkJob& job) {
  if constexpr (Sampler::kIsPick) {
    return fill_pick_chunk<Sampler>(job);
  } else {
    if constexpr (Sampler::kHasSearch) {
      if (job.search != nullptr) {
        fill_from_search<Sampler>(job);
        return true;
      }
    }
    if (job.target.dtype == DType::f64) {
      return fill_values<Sampler>(job, static_cast<double*>(job.out));
    }
    if constexpr (Sampler::kIsInteger) {
      alignas(64) double counts[kSmallChunkSize];
      const bool all_valid = fill_values<Sampler>(job, counts);
      (Sampler::kIsWide ? store_wide_counts : store_counts)(job, counts);
      return all_valid;
    } else {
      return fill_values<Sampler>(job, static_cast<float*>(job.out));
    }
  }
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA

#define WARPDICE_DEFINE_CPU_FILL(Sampler)                                                           \
  bool warpdice::random::cpu::WARPDICE_ISA::fill_chunk(Tag<detail::Sampler>, const ChunkJob& job) { \
    return fill_chunk_from<detail::Sampler>(job);                                                   \
  }
