// The fastest engine for your own kernels: one thread owns a generator, in four registers. Header-only, for host code
// and CUDA kernels.
#pragma once

#include "detail/mwc_step.hpp"
#include "detail/sequential.hpp"
#include "samplers.hpp"

namespace warpdice {

namespace detail {

struct MwcWords {
  MwcState state;
  WARPDICE_FUNCTION std::uint32_t operator()() { return mwc_next(&state); }
};

}  // namespace detail

namespace kernel {

/// George Marsaglia's multiply-with-carry generator of lag 3, with a period of about 2^127. Threads may call it when
/// they like. It gives the same bits on every device, and is a std::uniform_random_bit_generator.
class Mwc {
 public:
  using result_type = std::uint32_t;
  static constexpr unsigned kStateWords = 4;

  /// Generator `number` of a seed and a stream. Those of one seed whose streams and numbers are below 2^32 do not
  /// overlap in their first 2^62 words.
  WARPDICE_FUNCTION explicit Mwc(Seed seed, Stream stream = {}, std::uint64_t number = 0)
      : sequence_{{detail::mwc_seeded(seed.value, stream.value, number)}} {}

  /// Loads generator `number` from an array of states, such as that of a warpdice::MwcGenerators.
  WARPDICE_FUNCTION Mwc(const std::uint32_t* states, std::uint64_t number)
      : sequence_{{detail::mwc_loaded(states, number)}} {}

  static constexpr WARPDICE_FUNCTION result_type min() { return 0; }
  static constexpr WARPDICE_FUNCTION result_type max() { return 0xffffffffU; }

  /// The next word.
  WARPDICE_FUNCTION result_type operator()() { return sequence_.engine(); }

  /// The next value. Normals are made in pairs, and the generator holds the second until a draw needs it.
  template <class Distribution>
  WARPDICE_FUNCTION typename Distribution::result_type draw(const Distribution& distribution) {
    return draw_at(distribution, &sequence_);
  }

  /// The next draw of a distribution of vectors. `out` has room for its dimensions.
  template <class Distribution, class Real>
  WARPDICE_FUNCTION void draw(const Distribution& distribution, Real* out) {
    draw_at(distribution, &sequence_, out);
  }

  /// The values of Count calls of draw(), which is faster for a sampler that rejects.
  template <class Sampler, class Real, class Result, std::size_t Count>
  WARPDICE_FUNCTION void fill(Result (&out)[Count], const detail::Prepared<Sampler, Real, Result>& distribution) {
    detail::fill_in_sequence<Sampler, Real>(out, setup_of(distribution), distribution.valid(), &sequence_);
  }

  /// Skips words in logarithmic time, and drops any normal that is held.
  WARPDICE_FUNCTION void discard(std::uint64_t words) {
    sequence_ = {{detail::mwc_skipped(sequence_.engine.state, words)}};
  }

  /// Stores the state as generator `number` of an array. A normal that is held is not part of the state.
  WARPDICE_FUNCTION void save(std::uint32_t* states, std::uint64_t number) const {
    detail::mwc_store(sequence_.engine.state, states, number);
  }

 private:
  detail::Sequence<detail::MwcWords> sequence_;
};

}  // namespace kernel
}  // namespace warpdice
