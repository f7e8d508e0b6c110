#include "pricing/regression/kernels.hpp"
#include "runtime/cpu/pack.hpp"

namespace warpdice::pricing::regression::WARPDICE_ISA {
namespace {

namespace simd = runtime::WARPDICE_ISA;

using Eight = simd::RealPack<double, kParts / simd::kLanes<double>>;
constexpr uint32_t kPacks = kChunk / kParts;
using PackTerms = PathTerms<Eight, detail::paths::Strided<Eight, kPacks>>;

/// A row for each term, and one for the target.
using Chunk = Eight[kMaxTerms + 1][kPacks];

WARPDICE_FUNCTION double folded_lanes(Eight parts) {
  alignas(64) double lanes[kParts];
  parts.store(lanes);
  return folded(lanes);
}

WARPDICE_FUNCTION double dot(const Eight* a, const Eight* b) {
  Eight sum(0);
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPacks; ++k) {
    sum = fma(a[k], b[k], sum);
  }
  return folded_lanes(sum);
}

void sum_products(const Products& job, uint32_t opportunity, uint32_t slab) {
  Term pairs[kMaxTerms * (kMaxTerms + 1) / 2];
  double* const sums = job.sums + (std::uint64_t{opportunity} * job.slabs + slab) * job.count();
  for (uint32_t k = 0; k < job.count(); ++k) {
    pairs[k] = job.pair(k);
    sums[k] = 0;
  }
  Chunk terms;
  for (uint32_t first = slab * kChunk; first < job.samples.paths; first += job.slabs * kChunk) {
    for (uint32_t pack = 0; pack < kPacks; ++pack) {
      PackTerms{job.samples, opportunity, first + pack * kParts, {&terms[0][pack]}}.write(job.terms());
    }
    for (uint32_t k = 0; k < job.count(); ++k) {
      sums[k] += dot(terms[pairs[k].left], terms[pairs[k].right]);
    }
  }
}

void solve(const BackwardStep& step) {
  const uint32_t count = step.samples.terms;
  double sums[kMaxTerms];
  double halfway[kMaxTerms];
  for (uint32_t term = 0; term < count; ++term) {
    Eight sum(0);
    for (uint32_t first = 0; first < kSlabs; first += kParts) {
      sum = add(sum, Eight::load(step.sums_of(step.later, term) + first));
    }
    sums[term] = folded_lanes(sum);
  }
  for (uint32_t term = 0; term < count; ++term) {
    halfway[term] = step.whitened(sums, term, false);
  }
  for (uint32_t term = 0; term < count; ++term) {
    step.found[std::uint64_t{step.later} * count + term] =
        step.whitened(halfway, term, true) + step.samples.coefficients(step.later)[term];
  }
}

void step_back(const BackwardStep& step, uint32_t slab) {
  const Samples& samples = step.samples;
  double sums[kMaxTerms] = {};
  Chunk terms;
  for (uint32_t first = slab * kChunk; first < samples.paths; first += kSlabs * kChunk) {
    for (uint32_t pack = 0; pack < kPacks; ++pack) {
      PackTerms own{samples, step.later, first + pack * kParts, {&terms[0][pack]}};
      if (step.later < samples.opportunities) {
        own.exercise_if_better(step.found + std::uint64_t{step.later} * samples.terms);
      }
      --own.opportunity;
      own.write_with_target();
    }
    for (uint32_t term = 0; term < samples.terms; ++term) {
      sums[term] += dot(terms[term], terms[samples.terms]);
    }
  }
  for (uint32_t term = 0; term < samples.terms; ++term) {
    step.sums_of(step.later - 1, term)[slab] = sums[term];
  }
}

}  // namespace

CpuKernels kernels() { return {sum_products, solve, step_back}; }

}  // namespace warpdice::pricing::regression::WARPDICE_ISA
