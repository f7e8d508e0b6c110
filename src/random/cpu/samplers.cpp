// Raw words, real numbers and counts.
#include "random/cpu/driver.hpp"
#include "random/sampler_choice.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

template <class Real>
using Job = typename ChunkFiller<Real>::Job;

template <class Samplers, class Real>
bool run_sampler(const Operands<Real>& operands, const Job<Real>& job) {
  const SamplerCode<Real>* code = nullptr;
  Samplers::with(job.kind, [&]<class Sampler>(Sampler) {
    code = &kSamplerCode<Sampler, Real>;
    if (!has_arrays(operands)) {
      with_cheapest<Sampler>(operands,
                             [&]<class Cheapest>(Cheapest) { code = &kSamplerCode<Cheapest, Real, Sampler>; });
    }
  });
  return code != nullptr && ChunkFiller<Real>(*code, operands, job).run();
}

template <class Real>
bool fill_reals(const SamplerRequest<Real>& request, Chunk chunk) {
  const Draws<Real>& draws = request.draws;
  const std::uint64_t element = chunk.first_index - draws.offset;
  return run_sampler<RealSamplers>(request.operands,
                                   {request.kind, draws.seed, draws.stream, chunk, element, draws.out + element});
}

/// A fill of gamma values, and then one of Poisson values with a rate for each.
bool run_negative_binomial(const Operands<double>& operands, Job<double> job) {
  using F = detail::ScalarFormulas<double>;
  const std::uint64_t seed = job.seed;
  double* const out = job.out;
  alignas(64) double rates[kCountChunkSize];
  Operands<double> stage{.item = {operands.item[0]}, .fault = {}};
  stage.item[1].scalar = 1;
  job.kind = detail::DrawKind::gamma;
  job.seed = detail::seed_of_part(seed, detail::DrawKind::negative_binomial, 0);
  job.out = rates;
  run_sampler<RealSamplers>(stage, job);

  if (has_arrays(operands)) {
    for (unsigned k = 0; k < job.chunk.count; ++k) {
      const F::Parameters parameters = parameters_of<detail::NegativeBinomialRules>(operands, job.first_element + k);
      rates[k] = F::negative_binomial_valid(parameters) ? F::negative_binomial_rate(rates[k], parameters.second) : -1;
    }
  } else {
    using Packs = SamplerFormulas<double>;
    __builtin_memset(rates + job.chunk.count, 0,
                     (rounded_up(job.chunk.count, kRun) - job.chunk.count) * sizeof(double));
    for (unsigned k = 0; k < job.chunk.count; k += Packs::Real::kSize) {
      Packs::negative_binomial_rate(Packs::Real::load(rates + k), operands.item[1].scalar).store(rates + k);
    }
  }
  stage.item[0] = {.scalar = 0, .array = rates, .element = Element::f64, .transform = Transform::none};
  stage.item[2] = operands.item[2];
  return run_sampler<CountSamplers>(
      stage, {detail::DrawKind::poisson, detail::seed_of_part(seed, detail::DrawKind::negative_binomial, 1), job.stream,
              job.chunk, 0, out});
}

}  // namespace

bool fill_chunk(const WordRequest& request, Chunk chunk) {
  const Draws<std::uint32_t>& draws = request.draws;
  const BlockRange range{.key = detail::seed_key(draws.seed),
                         .stream = draws.stream,
                         .high_half = detail::high_half(block_number(draws, chunk.first_index / 4))};
  std::uint32_t* const out = draws.out + (chunk.first_index - draws.offset);
  for_each_tile(chunk, 4, 4 * kTileBlocks, [&](Tile tile) {
    if (tile.skipped == 0 && tile.count % (4 * kBatchBlocks) == 0) {
      consecutive_blocks(range, tile.first_block, tile.blocks, out + tile.place);
      return;
    }
    alignas(64) std::uint32_t words[4 * kTileBlocks];
    consecutive_blocks(range, tile.first_block, tile.blocks, words);
    __builtin_memcpy(out + tile.place, words + tile.skipped, tile.count * sizeof(std::uint32_t));
  });
  return true;
}

bool fill_chunk(const SamplerRequest<float>& request, Chunk chunk) { return fill_reals(request, chunk); }
bool fill_chunk(const SamplerRequest<double>& request, Chunk chunk) { return fill_reals(request, chunk); }

bool fill_chunk(const CountRequest& request, Chunk chunk) {
  if (request.kind == detail::DrawKind::bernoulli) {
    return fill_bernoulli_chunk(request, chunk);
  }
  const Draws<void>& draws = request.draws;
  alignas(64) double counts[kCountChunkSize];
  const Job<double> job{request.kind, draws.seed, draws.stream, chunk, chunk.first_index - draws.offset, counts};
  const bool all_valid = request.kind == detail::DrawKind::negative_binomial
                             ? run_negative_binomial(request.operands, job)
                             : run_sampler<CountSamplers>(request.operands, job);
  alignas(64) std::uint64_t wholes[kCountChunkSize];
  for (unsigned k = 0; k < chunk.count; ++k) {
    // Above 2^52, a whole number is the mantissa. Only NaN has bit 61, and it becomes all ones.
    const auto bits = __builtin_bit_cast(std::uint64_t, counts[k] + 0x1p52);
    wholes[k] = (bits ^ __builtin_bit_cast(std::uint64_t, 0x1p52)) | (0 - ((bits >> 61) & 1U));
  }
  store_wholes(draws, job.first_element, wholes, chunk.count);
  return all_valid;
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
