// A sampler's formulas as loops over SIMD packs. These are all that is compiled for each sampler; driver.cpp does the
// rest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "random/cpu/tiles.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

/// Without the instruction, each fused multiply-add is a call, and a second register gains nothing.
#if defined(__FMA__) || defined(__aarch64__)
inline constexpr unsigned kSamplerParts = 2;
#else
inline constexpr unsigned kSamplerParts = 1;
#endif

template <class Real>
using SamplerFormulas = PackFormulas<Real, kSamplerParts>;

/// Values are evaluated in runs of this many, a bit of one word for each.
inline constexpr unsigned kRun = 64;

inline constexpr int kMaxInputs = 7;
inline constexpr unsigned kMaxSetupFields = 20;

template <class Real>
WARPDICE_FUNCTION detail::Parameters<Real> numbers_of(const ChunkJob& job) {
  return {as<Real>(job.numbers[0]), as<Real>(job.numbers[1]), as<Real>(job.numbers[2]), as<Real>(job.numbers[3])};
}

/// Whole runs of values to make one attempt at.
template <class Real>
struct Batch {
  /// One pack's setup for all, or one for each pack.
  const void* setups;
  std::size_t setup_stride;
  /// The normals, and then the words.
  const detail::WordOf<Real>* inputs[kMaxInputs];
  unsigned count;
  Real* values;
  /// Gets a set bit for each value that is not settled.
  std::uint64_t* unsettled;
};

template <class Real>
using ParameterRows = Real[kMaxParameters][kRun];

template <class Real>
struct SamplerCode {
  detail::DrawKind kind;
  int normals;
  int words;
  bool is_integer;
  std::uint32_t first_retry;
  /// Sets up the packs of `count` elements. Returns a set bit for each that is not valid.
  std::uint64_t (*prepare)(const ParameterRows<Real>& rows, unsigned count, bool is_i32, void* setups);
  void (*first)(const Batch<Real>&);
  /// Null if it never rejects.
  void (*retry)(const Batch<Real>&);
};

template <class Sampler, class Real>
using PackSetup =
    decltype(Sampler::template setup<SamplerFormulas<Real>>(typename SamplerFormulas<Real>::Parameters{}));

template <class Sampler, class Real>
std::uint64_t prepare_stage(const ParameterRows<Real>& rows, unsigned count, bool is_i32, void* setups) {
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;
  static_assert(sizeof(PackSetup<Sampler, Real>) <= kMaxSetupFields * sizeof(Pack));
  std::uint64_t invalid = 0;
#pragma GCC unroll 1
  for (unsigned lane = 0; lane < count; lane += Pack::kSize) {
    const typename F::Parameters parameters{Pack::load(rows[0] + lane), Pack::load(rows[1] + lane),
                                            Pack::load(rows[2] + lane), Pack::load(rows[3] + lane)};
    invalid |= detail::takes_parameters<Sampler, F>(parameters, is_i32).clear_bits() << lane;
    static_cast<PackSetup<Sampler, Real>*>(setups)[lane / Pack::kSize] = Sampler::template setup<F>(parameters);
  }
  return invalid;
}

template <class Sampler, class Real, bool Squeezed>
void attempt_stage(const Batch<Real>& given) {
  using F = SamplerFormulas<Real>;
  const Batch<Real> batch = given;
  const auto* __restrict setup = static_cast<const PackSetup<Sampler, Real>*>(batch.setups);
  for (unsigned run = 0; run < batch.count; run += kRun) {
    std::uint64_t unsettled = 0;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < kRun; lane += F::Real::kSize, setup += batch.setup_stride) {
      typename F::Noise noise{};
      for (int k = 0; k < Sampler::kNormals; ++k) {
        noise.normal[k] = F::Real::load(batch.inputs[k] + run + lane);
      }
      for (int k = 0; k < Sampler::kWords; ++k) {
        noise.word[k] = F::Word::load(batch.inputs[Sampler::kNormals + k] + run + lane);
      }
      typename F::Attempt attempt;
      if constexpr (Sampler::kHasSqueeze && !Squeezed) {
        attempt = Sampler::template attempt<F>(*setup, noise);
      } else {
        attempt = detail::first_attempt<Sampler, F>(*setup, noise);
      }
      attempt.value.store(batch.values + run + lane);
      if constexpr (Sampler::kRejects) {
        unsettled |= attempt.accepted.clear_bits() << lane;
      }
    }
    batch.unsettled[run / kRun] = unsettled;
  }
}

/// A shortcut is set up as its parent is.
template <class Sampler, class Real, class Parent = Sampler>
inline constexpr SamplerCode<Real> kSamplerCode{
    .kind = Sampler::kKind,
    .normals = Sampler::kNormals,
    .words = Sampler::kWords,
    .is_integer = Sampler::kIsInteger,
    .first_retry = Sampler::kFirstRetry,
    .prepare = prepare_stage<Parent, Real>,
    .first = attempt_stage<Sampler, Real, Sampler::kHasSqueeze>,
    .retry = Sampler::kRejects ? attempt_stage<Sampler, Real, false> : nullptr};

/// Fills `out` with the chunk's values. Returns whether every element had valid parameters; those that had not are NaN.
template <class Real>
bool run_sampler(const SamplerCode<Real>& code, const ChunkJob& job, Real* out);

/// Converts counts to the job's type. NaN becomes -1.
void store_counts(const ChunkJob& job, const double* counts);
void store_wide_counts(const ChunkJob& job, const double* counts);

}  // namespace warpdice::random::cpu::WARPDICE_ISA
