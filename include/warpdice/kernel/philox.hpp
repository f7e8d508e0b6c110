// Seeds, streams and the Philox4x32-10 engine. Header-only, for host code and CUDA kernels.
#pragma once

#include "detail/config.hpp"

namespace warpdice {

namespace detail {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

WARPDICE_FUNCTION uint64_t wide_product(uint32_t a, uint32_t b) {
#if defined(__CUDA_ARCH__)
  // Left to itself, nvcc multiplies a half of a 64-bit index in 64 bits.
  uint64_t product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return uint64_t{a} * b;
#endif
}

WARPDICE_FUNCTION uint64_t high_product(uint64_t a, uint64_t b) {
#if defined(__CUDA_ARCH__)
  return __umul64hi(a, b);
#else
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

#include "portable/philox.inc"

}  // namespace detail

/// Any number is a good seed, and neighbours give unrelated values.
struct Seed {
  std::uint64_t value = 0;

  friend constexpr WARPDICE_FUNCTION bool operator==(Seed a, Seed b) { return a.value == b.value; }
  friend constexpr WARPDICE_FUNCTION bool operator!=(Seed a, Seed b) { return a.value != b.value; }
};

/// One of a seed's 2^64 independent sequences; cuRAND calls it the subsequence.
struct Stream {
  std::uint64_t value = 0;

  friend constexpr WARPDICE_FUNCTION bool operator==(Stream a, Stream b) { return a.value == b.value; }
  friend constexpr WARPDICE_FUNCTION bool operator!=(Stream a, Stream b) { return a.value != b.value; }
};

/// The words of cuRAND's curandStatePhilox4_32_10_t for the same seed, subsequence and offset, and of
/// C++26's std::philox4x32 for a 32-bit seed. A std::uniform_random_bit_generator.
class Philox {
 public:
  using result_type = std::uint32_t;

  /// `offset` counts words. A stream holds 2^66 of them, and the next stream follows.
  WARPDICE_FUNCTION explicit Philox(Seed seed, Stream stream = {}, std::uint64_t offset = 0)
      : key_(detail::seed_key(seed.value)), stream_(stream.value) {
    discard(offset);
  }

  static constexpr WARPDICE_FUNCTION result_type min() { return 0; }
  static constexpr WARPDICE_FUNCTION result_type max() { return 0xffffffffU; }

  WARPDICE_FUNCTION result_type operator()() {
    const result_type word = detail::word_of(block_, slot_);
    if (++slot_ == 4) {
      slot_ = 0;
      advance_blocks(1);
    }
    return word;
  }

  /// The next four words. In a kernel this is faster than four calls, whose place in a block is not known in advance.
  WARPDICE_FUNCTION void fill(result_type (&out)[4]) {
    const detail::PhiloxBlock first = block_;
    advance_blocks(1);
    if (slot_ == 0) {
      out[0] = first.c0;
      out[1] = first.c1;
      out[2] = first.c2;
      out[3] = first.c3;
      return;
    }
    WARPDICE_UNROLL
    for (unsigned k = 0; k < 4; ++k) {
      out[k] = slot_ + k < 4 ? detail::word_of(first, slot_ + k) : detail::word_of(block_, slot_ + k - 4);
    }
  }

  /// Skips words in constant time.
  WARPDICE_FUNCTION void discard(std::uint64_t words) {
    const unsigned slots = slot_ + static_cast<unsigned>(words % 4);
    slot_ = slots % 4;
    advance_blocks(words / 4 + slots / 4);
  }

  friend WARPDICE_FUNCTION bool operator==(const Philox& a, const Philox& b) {
    return a.key_.k0 == b.key_.k0 && a.key_.k1 == b.key_.k1 && a.stream_ == b.stream_ && a.number_ == b.number_ &&
           a.slot_ == b.slot_;
  }
  friend WARPDICE_FUNCTION bool operator!=(const Philox& a, const Philox& b) { return !(a == b); }

 private:
  WARPDICE_FUNCTION void advance_blocks(std::uint64_t blocks) {
    number_ += blocks;
    stream_ += number_ < blocks ? 1 : 0;
    block_ = detail::philox_block(key_, stream_, number_);
  }

  detail::PhiloxKey key_;
  std::uint64_t stream_;
  std::uint64_t number_ = 0;
  detail::PhiloxBlock block_{};
  unsigned slot_ = 0;
};

}  // namespace warpdice
