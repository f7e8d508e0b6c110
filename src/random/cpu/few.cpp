// The scalar driver of every sampler. It is large, so only the first instruction set that suits it has a copy.
#include "random/cpu/few.hpp"

#if defined(__AVX512F__)

bool warpdice::random::cpu::WARPDICE_ISA::draw_few(const FewJob& job) { return avx2::draw_few(job); }

#elif !defined(__FMA__) && !defined(__aarch64__)

bool warpdice::random::cpu::WARPDICE_ISA::draw_few(const FewJob& /*job*/) { return false; }

#else

#include "warpdice/kernel/generated/all.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

template <class Sampler>
using ValueOf = std::conditional_t<Sampler::kIsInteger, std::int64_t, double>;

/// Neighbouring values share their Philox blocks.
template <class Sampler>
WARPDICE_FUNCTION void draw_in_groups(const detail::Setup<Sampler, double>& setup, const FewJob& job) {
  constexpr unsigned kGroup = detail::kGroupSize<Sampler, double>;
  const auto [seed, stream, first] = job.first;
  const auto keys = detail::attempt_keys<Sampler, double>(seed, 0);
  for (unsigned done = 0; done < job.count;) {
    const auto noise = detail::group_noise<Sampler, double>(keys, stream, (first + done) / kGroup);
    for (auto slot = static_cast<unsigned>((first + done) % kGroup); slot < kGroup && done < job.count; ++slot) {
      job.out[done] = number_from(static_cast<ValueOf<Sampler> >(
          detail::settle<Sampler, double>(setup, noise.item[slot], seed, stream, first + done)));
      ++done;
    }
  }
}

template <class Sampler>
__attribute__((noinline)) bool draw_with(const FewJob& job) {
  using Input = InputOf<Sampler, double>;
  const auto& [first, second, third, fourth] = job.parameters;
  const auto [setup, is_valid] = setup_for<Sampler, double>(
      {{as<Input>(first), as<Input>(second), as<Input>(third), as<Input>(fourth)}}, {DType::i64, INT64_MIN, INT64_MAX});
  if (!is_valid) {
    return false;
  }
  if constexpr (Sampler::kIsPick || Sampler::kIsCompound) {
    for (unsigned k = 0; k < job.count; ++k) {
      job.out[k] = number_from(detail::draw_valid<Sampler, double, ValueOf<Sampler> >(
          setup, {job.first.seed, job.first.stream, job.first.index + k}));
    }
  } else {
    if constexpr (Sampler::kHasShortcut) {
      if (Sampler::template has_shortcut<detail::ScalarFormulas<double> >(setup)) {
        draw_in_groups<typename Sampler::Shortcut>(setup, job);
        return true;
      }
    }
    draw_in_groups<Sampler>(setup, job);
  }
  return true;
}

}  // namespace

bool draw_few(const FewJob& job) {
  return with_sampler(job.sampler, [&]<class Sampler>(Tag<Sampler>) {
    if constexpr (Sampler::kParameters > 0) {
      return draw_with<Sampler>(job);
    } else {
      return false;
    }
  });
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA

#endif
