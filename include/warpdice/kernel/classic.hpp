// Older engines, for comparison and for old code. Header-only, for host code and CUDA kernels.
//
// Each is a std::uniform_random_bit_generator, and is made from its State. Nothing throws: is_valid() says
// whether a state is one that the engine can run from.
#pragma once

#include "detail/config.hpp"

namespace warpdice {

namespace detail {

using std::uint32_t;
using std::uint64_t;

WARPDICE_FUNCTION std::uint64_t multiply_modulo(std::uint64_t a, std::uint64_t b, std::uint64_t modulus) {
#if defined(__CUDACC_RTC__)
  // NVRTC has 128-bit integers only by an option, so this doubles and adds.
  const auto sum = [modulus](std::uint64_t x, std::uint64_t y) { return x >= modulus - y ? x - (modulus - y) : x + y; };
  std::uint64_t product = 0;
  for (a %= modulus; b != 0; b >>= 1, a = sum(a, a)) {
    product = b % 2 == 1 ? sum(product, a) : product;
  }
  return product;
#else
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % modulus);
#endif
}

#include "portable/classic.inc"

/// What engines of whole words share.
struct FullWords {
  using result_type = std::uint32_t;
  static constexpr WARPDICE_FUNCTION result_type min() { return 0; }
  static constexpr WARPDICE_FUNCTION result_type max() { return 0xffffffffU; }
};

}  // namespace detail

namespace kernel {

/// David B. Thomas's MWC64X (2011), a multiply-with-carry generator after George Marsaglia.
class Mwc64x : public detail::FullWords {
 public:
  /// The words x and c.
  using State = detail::Mwc64xState;

  static constexpr std::uint64_t kMultiplier = detail::kMwc64xMultiplier;
  static constexpr std::uint64_t kModulus = detail::kMwc64xModulus;
  static constexpr std::uint64_t kPeriod = detail::kMwc64xPeriod;
  static_assert(kModulus == (kMultiplier << 32) - 1 && kPeriod == (kModulus - 1) / 2);

  WARPDICE_FUNCTION explicit Mwc64x(State state) : state_(state) {}

  /// The author's streams: `stream` starts base + stream * gap words into his one sequence.
  static WARPDICE_FUNCTION Mwc64x from_stream(std::uint64_t base, std::uint64_t gap = 0, std::uint64_t stream = 0) {
    return Mwc64x(detail::mwc64x_stream(base, gap, stream));
  }

  static WARPDICE_FUNCTION bool is_valid(const State& state) {
    return state.c < kMultiplier && (kMultiplier * state.x + state.c) % kModulus != 0;
  }

  WARPDICE_FUNCTION result_type operator()() { return detail::mwc64x_next(&state_); }

  /// Skips words in logarithmic time.
  WARPDICE_FUNCTION void discard(std::uint64_t words) { state_ = detail::mwc64x_skipped(state_, words); }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  State state_;
};

/// Park and Miller's minimal standard (1988): 31-bit words, and weak. 48271 is their later multiplier.
template <std::uint32_t Multiplier = detail::kMinimalMultiplier>
class ParkMiller {
 public:
  using result_type = std::uint32_t;
  struct State {
    std::uint32_t x;
  };

  static constexpr std::uint32_t kModulus = detail::kMinimalModulus;
  static constexpr std::uint64_t kPeriod = kModulus - 1;

  WARPDICE_FUNCTION explicit ParkMiller(State state) : state_(state) {}

  /// As std::minstd_rand0 does it.
  static WARPDICE_FUNCTION ParkMiller from_seed(std::uint64_t seed) {
    return ParkMiller(State{detail::minimal_start(seed)});
  }

  static WARPDICE_FUNCTION bool is_valid(const State& state) { return state.x != 0 && state.x < kModulus; }

  static constexpr WARPDICE_FUNCTION result_type min() { return 1; }
  static constexpr WARPDICE_FUNCTION result_type max() { return kModulus - 1; }

  WARPDICE_FUNCTION result_type operator()() { return state_.x = detail::minimal_product(Multiplier, state_.x); }

  /// Skips words in logarithmic time.
  WARPDICE_FUNCTION void discard(std::uint64_t words) {
    state_.x = detail::minimal_skipped(state_.x, Multiplier, words);
  }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  State state_;
};

/// George Marsaglia's KISS of 1999, with its shifts as published.
class Kiss99 : public detail::FullWords {
 public:
  /// The words z, w, s and c.
  using State = detail::KissState;

  WARPDICE_FUNCTION explicit Kiss99(State state) : state_(state) {}

  /// From any other state, one of the four parts gets stuck.
  static WARPDICE_FUNCTION bool is_valid(const State& state) {
    return state.z % ((detail::kKissZMultiplier << 16) - 1) != 0 &&
           state.w % ((detail::kKissWMultiplier << 16) - 1) != 0 && detail::kiss_shifted(state.s) != state.s;
  }

  WARPDICE_FUNCTION result_type operator()() { return detail::kiss_next(&state_); }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  State state_;
};

/// Matsumoto and Nishimura's Mersenne Twister (1998): the words of std::mt19937, in a form that kernels can run.
class Mt19937 : public detail::FullWords {
 public:
  static constexpr unsigned kWords = 624;

  /// The latest words of the recurrence, oldest first.
  struct State {
    std::uint32_t word[kWords];
  };

  WARPDICE_FUNCTION explicit Mt19937(const State& state) : ring_(state) {}

  /// As std::mt19937 does it.
  static WARPDICE_FUNCTION Mt19937 from_seed(std::uint32_t seed) {
    Mt19937 engine(State{{seed}});
    for (unsigned k = 1; k < kWords; ++k) {
      seed = 1812433253U * (seed ^ (seed >> 30)) + k;
      engine.ring_.word[k] = seed;
    }
    return engine;
  }

  static WARPDICE_FUNCTION bool is_valid(const State& state) {
    std::uint32_t any = state.word[0] & kTopBit;
    for (unsigned k = 1; k < kWords; ++k) {
      any |= state.word[k];
    }
    return any != 0;
  }

  WARPDICE_FUNCTION result_type operator()() {
    const unsigned second = after(1);
    const std::uint32_t joined = (ring_.word[oldest_] & kTopBit) | (ring_.word[second] & ~kTopBit);
    std::uint32_t word = ring_.word[after(397)] ^ (joined >> 1) ^ (joined % 2 * 0x9908b0dfU);
    ring_.word[oldest_] = word;
    oldest_ = second;
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680U;
    word ^= (word << 15) & 0xefc60000U;
    return word ^ (word >> 18);
  }

  [[nodiscard]] WARPDICE_FUNCTION State state() const {
    State state{};
    for (unsigned k = 0; k < kWords; ++k) {
      state.word[k] = ring_.word[after(k)];
    }
    return state;
  }

 private:
  static constexpr std::uint32_t kTopBit = 0x80000000U;

  [[nodiscard]] WARPDICE_FUNCTION unsigned after(unsigned words) const {
    return oldest_ + words < kWords ? oldest_ + words : oldest_ + words - kWords;
  }

  State ring_;
  unsigned oldest_ = 0;
};

}  // namespace kernel
}  // namespace warpdice
