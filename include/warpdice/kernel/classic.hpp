// Older engines, for comparison and for old code. Header-only, for host code and CUDA kernels.
//
// Each is a std::uniform_random_bit_generator, and is made from its State. Nothing throws: is_valid() says
// whether a state is one that the engine can run from.
#pragma once

#include <cstdint>

#include "detail/config.hpp"

namespace warpdice {

namespace detail {

WARPDICE_FUNCTION std::uint64_t multiply_modulo(std::uint64_t a, std::uint64_t b, std::uint64_t modulus) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % modulus);
}

WARPDICE_FUNCTION std::uint64_t power_modulo(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus) {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) {
      power = multiply_modulo(power, base, modulus);
    }
    base = multiply_modulo(base, base, modulus);
  }
  return power;
}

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
  struct State {
    std::uint32_t x, c;
  };

  static constexpr std::uint64_t kMultiplier = 4294883355U;
  static constexpr std::uint64_t kModulus = (kMultiplier << 32) - 1;
  static constexpr std::uint64_t kPeriod = (kModulus - 1) / 2;

  WARPDICE_FUNCTION explicit Mwc64x(State state) : state_(state) {}

  /// The author's streams: `stream` starts base + stream * gap words into his one sequence.
  static WARPDICE_FUNCTION Mwc64x from_stream(std::uint64_t base, std::uint64_t gap = 0, std::uint64_t stream = 0) {
    Mwc64x engine(State{949352540, 406302289});
    engine.discard(base % kPeriod + detail::multiply_modulo(gap, stream, kPeriod));
    return engine;
  }

  static WARPDICE_FUNCTION bool is_valid(const State& state) {
    return state.c < kMultiplier && (kMultiplier * state.x + state.c) % kModulus != 0;
  }

  WARPDICE_FUNCTION result_type operator()() {
    const result_type word = state_.x ^ state_.c;
    const std::uint64_t next = kMultiplier * state_.x + state_.c;
    state_ = {static_cast<std::uint32_t>(next), static_cast<std::uint32_t>(next >> 32)};
    return word;
  }

  /// Skips words in logarithmic time.
  WARPDICE_FUNCTION void discard(std::uint64_t words) {
    const std::uint64_t value = detail::multiply_modulo(kMultiplier * state_.x + state_.c,
                                                        detail::power_modulo(kMultiplier, words, kModulus), kModulus);
    state_ = {static_cast<std::uint32_t>(value / kMultiplier), static_cast<std::uint32_t>(value % kMultiplier)};
  }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  State state_;
};

/// Park and Miller's minimal standard (1988): 31-bit words, and weak. 48271 is their later multiplier.
template <std::uint32_t Multiplier = 16807>
class ParkMiller {
 public:
  using result_type = std::uint32_t;
  struct State {
    std::uint32_t x;
  };

  static constexpr std::uint32_t kModulus = 0x7fffffffU;
  static constexpr std::uint64_t kPeriod = kModulus - 1;

  WARPDICE_FUNCTION explicit ParkMiller(State state) : state_(state) {}

  /// As std::minstd_rand0 does it.
  static WARPDICE_FUNCTION ParkMiller from_seed(std::uint64_t seed) {
    const auto x = static_cast<std::uint32_t>(seed % kModulus);
    return ParkMiller(State{x == 0 ? 1 : x});
  }

  static WARPDICE_FUNCTION bool is_valid(const State& state) { return state.x != 0 && state.x < kModulus; }

  static constexpr WARPDICE_FUNCTION result_type min() { return 1; }
  static constexpr WARPDICE_FUNCTION result_type max() { return kModulus - 1; }

  WARPDICE_FUNCTION result_type operator()() {
    // 2^31 is 1 modulo 2^31 - 1, so the product's upper part folds onto its lower.
    const std::uint64_t product = std::uint64_t{Multiplier} * state_.x;
    const auto folded = static_cast<std::uint32_t>(product >> 31) + (static_cast<std::uint32_t>(product) & kModulus);
    state_.x = folded >= kModulus ? folded - kModulus : folded;
    return state_.x;
  }

  /// Skips words in logarithmic time.
  WARPDICE_FUNCTION void discard(std::uint64_t words) {
    const std::uint64_t factor = detail::power_modulo(Multiplier, words % kPeriod, kModulus);
    state_.x = static_cast<std::uint32_t>(state_.x * factor % kModulus);
  }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  State state_;
};

/// George Marsaglia's KISS of 1999, with its shifts as published.
class Kiss99 : public detail::FullWords {
 public:
  struct State {
    std::uint32_t z, w, s, c;
  };

  WARPDICE_FUNCTION explicit Kiss99(State state) : state_(state) {}

  /// From any other state, one of the four parts gets stuck.
  static WARPDICE_FUNCTION bool is_valid(const State& state) {
    return state.z % ((kZMultiplier << 16) - 1) != 0 && state.w % ((kWMultiplier << 16) - 1) != 0 &&
           shifted(state.s) != state.s;
  }

  WARPDICE_FUNCTION result_type operator()() {
    state_.z = kZMultiplier * (state_.z & 0xffffU) + (state_.z >> 16);
    state_.w = kWMultiplier * (state_.w & 0xffffU) + (state_.w >> 16);
    state_.s = shifted(state_.s);
    state_.c = 69069U * state_.c + 1234567U;
    return (((state_.z << 16) + state_.w) ^ state_.c) + state_.s;
  }

  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }

 private:
  static constexpr std::uint32_t kZMultiplier = 36969;
  static constexpr std::uint32_t kWMultiplier = 18000;

  static WARPDICE_FUNCTION std::uint32_t shifted(std::uint32_t s) {
    s ^= s << 17;
    s ^= s >> 13;
    return s ^ (s << 5);
  }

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
