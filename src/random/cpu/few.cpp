// The scalar driver of every sampler. It is large, so only the first instruction set that suits it has a copy.
#include "random/cpu/few.hpp"

#if defined(__AVX512F__)

bool warpdice::random::cpu::WARPDICE_ISA::draw_few(const FewJob& job) { return avx2::draw_few(job); }

#elif !defined(__FMA__) && !defined(__aarch64__)

bool warpdice::random::cpu::WARPDICE_ISA::draw_few(const FewJob& /*job*/) { return false; }

#else

#include "random/cpu/noise.hpp"
#include "warpdice/kernel/generated/all.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

template <class Sampler>
using ValueOf = std::conditional_t<Sampler::kIsInteger, std::int64_t, double>;

using Noise = detail::Noise<double>;

/// The noise of all samplers with these inputs, so that Philox is not compiled again for each.
template <bool IsInteger, int Normals, int Words>
class NoiseSource {
 public:
  __attribute__((noinline)) static Noise at(detail::DrawKind kind, detail::DrawPlace place, std::uint32_t attempt) {
    return detail::index_noise<Shape, double>(keys_of(kind, place.seed, attempt), place.stream, place.index, attempt);
  }

  /// The first attempts of the groups that hold the job's values. Returns where its first value is among them.
  __attribute__((noinline)) static unsigned of_groups(detail::DrawKind kind, const FewJob& job, Noise* noises) {
    const detail::Keys<Shape> keys = keys_of(kind, job.first.seed, 0);
    const std::uint64_t first = job.first.index / kGroup;
    const auto skipped = static_cast<unsigned>(job.first.index % kGroup);
    const unsigned groups = (skipped + job.count + kGroup - 1) / kGroup;
    if (!IsInteger && groups >= kMinGroupsForSimd && detail::high_half(first) == detail::high_half(first + groups)) {
      in_simd(keys, job.first.stream, first, groups, noises);
      return skipped;
    }
    for (unsigned group = 0; group < groups; ++group) {
      const auto noise = detail::group_noise<Shape, double>(keys, job.first.stream, first + group);
      __builtin_memcpy(noises + group * kGroup, &noise, sizeof noise);
    }
    return skipped;
  }

 private:
  using Shape = detail::SamplerTraits<detail::DrawKind::integers, IsInteger, detail::Method::direct, Normals, Words>;
  static constexpr unsigned kGroup = detail::kGroupSize<Shape, double>;
  static constexpr unsigned kMinGroupsForSimd = 3;

  static WARPDICE_FUNCTION detail::Keys<Shape> keys_of(detail::DrawKind kind, std::uint64_t seed,
                                                       std::uint32_t attempt) {
    detail::Keys<Shape> keys{};
    WARPDICE_UNROLL
    for (std::uint32_t sub_draw = 0; sub_draw < Shape::kSubDraws; ++sub_draw) {
      keys.item[sub_draw] = detail::sub_draw_key<double>(seed, kind, sub_draw, attempt);
    }
    return keys;
  }

  static WARPDICE_FUNCTION void in_simd(const detail::Keys<Shape>& keys, std::uint64_t stream, std::uint64_t first,
                                        unsigned groups, Noise* noises) {
    static_assert(kMaxFew <= 2 * kBatchBlocks);
    for (int input = 0; input < Normals + Words; ++input) {
      alignas(64) std::uint64_t words[2 * kBatchBlocks];
      consecutive_blocks({keys.item[input], stream, detail::high_half(first)}, detail::low_half(first), groups, words);
      if (input < Normals) {
        words_to_normals<double>(words, 2 * groups);
      }
      for (unsigned k = 0; k < 2 * groups; ++k) {
        void* const to =
            input < Normals ? static_cast<void*>(&noises[k].normal[input]) : &noises[k].word[input - Normals];
        __builtin_memcpy(to, &words[k], sizeof words[k]);
      }
    }
  }
};

template <class Sampler>
using NoiseOf = NoiseSource<Sampler::kIsInteger, Sampler::kNormals, Sampler::kWords>;

/// Does what settle() does for each value. setup_of(k) gives the setup of the job's value k.
template <class Sampler, class SetupOf>
WARPDICE_FUNCTION void draw_in_groups(const FewJob& job, const SetupOf& setup_of) {
  using F = detail::ScalarFormulas<double>;
  Noise noises[kMaxFew + 4];
  Noise* noise = noises + NoiseOf<Sampler>::of_groups(Sampler::kKind, job, noises);
  for (unsigned k = 0; k < job.count; ++k, ++noise) {
    const auto& setup = setup_of(k);
    auto attempt = detail::first_attempt<Sampler, F>(setup, *noise);
    if constexpr (Sampler::kRejects) {
      for (std::uint32_t next = Sampler::kFirstRetry; !attempt.accepted; ++next) {
        if (next > 0) {
          *noise = NoiseOf<Sampler>::at(Sampler::kKind, {job.first.seed, job.first.stream, job.first.index + k}, next);
        }
        attempt = Sampler::template attempt<F>(setup, *noise);
      }
    }
    job.out[k] = number_from(static_cast<ValueOf<Sampler> >(attempt.value));
  }
}

/// A direct formula takes as long for a register of values as for one.
template <class Sampler>
WARPDICE_FUNCTION void draw_in_packs(const detail::Setup<Sampler, double>& setup, const FewJob& job) {
  using F = PackFormulas<double, 1>;
  using Pack = typename F::Real;
  using PackSetup = decltype(Sampler::template setup<F>(typename F::Parameters{}));
  constexpr unsigned kFields = sizeof setup / sizeof(std::uint64_t);
  const auto fields = __builtin_bit_cast(detail::FixedArray<double, kFields>, setup);
  detail::FixedArray<Pack, kFields> packs;
  WARPDICE_UNROLL
  for (unsigned field = 0; field < kFields; ++field) {
    packs.item[field] = fields.item[field];
  }
  const auto spread = __builtin_bit_cast(PackSetup, packs);
  Noise noises[kMaxFew + 4];
  const Noise* const noise = noises + NoiseOf<Sampler>::of_groups(Sampler::kKind, job, noises);
  for (unsigned first = 0; first < job.count; first += Pack::kSize) {
    typename F::Noise lanes{};
    WARPDICE_UNROLL
    for (int input = 0; input < Sampler::kNormals + Sampler::kWords; ++input) {
      std::uint64_t words[Pack::kSize];
      WARPDICE_UNROLL
      for (unsigned lane = 0; lane < Pack::kSize; ++lane) {
        const Noise& own = noise[first + lane < job.count ? first + lane : first];
        words[lane] =
            input < Sampler::kNormals ? detail::as_word(own.normal[input]) : own.word[input - Sampler::kNormals];
      }
      if (input < Sampler::kNormals) {
        lanes.normal[input] = Pack::load(words);
      } else {
        lanes.word[input - Sampler::kNormals] = F::Word::load(words);
      }
    }
    const Pack values = Sampler::template value<F>(spread, lanes);
    for (unsigned lane = 0; lane < Pack::kSize && first + lane < job.count; ++lane) {
      job.out[first + lane].f64 = values.part[0][lane];
    }
  }
}

template <class Sampler>
WARPDICE_FUNCTION void draw_alike(const detail::Setup<Sampler, double>& setup, const FewJob& job) {
  if constexpr (Sampler::kIsInteger || Sampler::kRejects) {
    draw_in_groups<Sampler>(job, [&](unsigned /*k*/) -> const auto& { return setup; });
  } else {
    draw_in_packs<Sampler>(setup, job);
  }
}

template <class Sampler>
bool draw_with(const FewJob& job);

/// Each stage is drawn for all values before the next, so that they share its keys and blocks.
template <class Sampler, class... Stage>
WARPDICE_FUNCTION void draw_by_stages(detail::TypeList<Stage...> /*stages*/,
                                      const detail::Parameters<double>& parameters, const FewJob& job) {
  using F = detail::ScalarFormulas<double>;
  typename F::Stages drawn[kMaxFew] = {};
  int stage = 0;
  const auto draw_stage = [&]<class One>(Tag<One>) __attribute__((always_inline)) {
    const auto parameters_of = [&](unsigned k) { return Sampler::template stage<F>(stage, parameters, drawn[k]); };
    const auto [first, second, third, fourth] = parameters_of(0);
    FewJob part{job.sampler,
                {number_from(first), number_from(second), number_from(third), number_from(fourth)},
                job.first,
                job.count,
                job.out};
    part.first.seed = detail::seed_of_part(job.first.seed, Sampler::kKind, static_cast<std::uint64_t>(stage));
    if (stage > 0 || !draw_with<One>(part)) {
      draw_in_groups<One>(part, [&](unsigned k) { return One::template setup<F>(parameters_of(k)); });
    }
    for (unsigned k = 0; k < job.count; ++k) {
      drawn[k].value[stage] = One::kIsInteger ? static_cast<double>(job.out[k].i64) : job.out[k].f64;
    }
    ++stage;
  };
  (draw_stage(Tag<Stage>{}), ...);
  for (unsigned k = 0; k < job.count; ++k) {
    job.out[k] = number_from(static_cast<ValueOf<Sampler> >(Sampler::template value<F>(parameters, drawn[k])));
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
  if constexpr (Sampler::kIsCompound) {
    draw_by_stages<Sampler>(typename Sampler::StageList{}, setup, job);
  } else if constexpr (Sampler::kIsPick) {
    for (unsigned k = 0; k < job.count; ++k) {
      job.out[k] = number_from(detail::draw_valid<Sampler, double, ValueOf<Sampler> >(
          setup, {job.first.seed, job.first.stream, job.first.index + k}));
    }
  } else {
    if constexpr (Sampler::kHasShortcut) {
      if (Sampler::template has_shortcut<detail::ScalarFormulas<double> >(setup)) {
        draw_alike<typename Sampler::Shortcut>(setup, job);
        return true;
      }
    }
    draw_alike<Sampler>(setup, job);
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
