// What jobs count, and the few operations that differ between the CPU and a GPU.
#pragma once

#include <cstdint>

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::life {

/// The sums, maxima and counters of a job, which says what they mean. All start at zero.
struct Tally {
  std::uint64_t sum[4];
  std::uint32_t maxima[6];
  /// Atomic counters that hand out the next free index of a list.
  std::uint32_t next[2];

  WARPDICE_FUNCTION void raise(unsigned entry, std::uint32_t value) {
    maxima[entry] = value > maxima[entry] ? value : maxima[entry];
  }

  WARPDICE_FUNCTION void add(const Tally& other) {
    for (unsigned k = 0; k < 4; ++k) {
      sum[k] += other.sum[k];
    }
    for (unsigned k = 0; k < 6; ++k) {
      raise(k, other.maxima[k]);
    }
  }
};

#if defined(__CUDA_ARCH__)

WARPDICE_FUNCTION unsigned bits_set(std::uint32_t word) { return static_cast<unsigned>(__popc(word)); }
WARPDICE_FUNCTION unsigned top_bit(std::uint32_t word) {
  return static_cast<unsigned>(31 - __clz(static_cast<int>(word)));
}
WARPDICE_FUNCTION std::uint32_t take_next(std::uint32_t* counter) { return atomicAdd(counter, 1U); }
WARPDICE_FUNCTION std::uint32_t exchange(std::uint32_t* word, std::uint32_t value) { return atomicExch(word, value); }

template <class T>
WARPDICE_FUNCTION T peek(const T* shared) {
  return *static_cast<const volatile T*>(shared);
}

/// Compare-and-swap: sets the word if it is zero, and returns its old value.
WARPDICE_FUNCTION std::uint64_t claim(std::uint64_t* word, std::uint64_t value) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(word), 0, value);
}

#else

WARPDICE_FUNCTION unsigned bits_set(std::uint32_t word) { return static_cast<unsigned>(__builtin_popcount(word)); }
WARPDICE_FUNCTION unsigned top_bit(std::uint32_t word) { return static_cast<unsigned>(31 - __builtin_clz(word)); }
WARPDICE_FUNCTION std::uint32_t take_next(std::uint32_t* counter) {
  return __atomic_fetch_add(counter, 1U, __ATOMIC_RELAXED);
}
WARPDICE_FUNCTION std::uint32_t exchange(std::uint32_t* word, std::uint32_t value) {
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}

template <class T>
WARPDICE_FUNCTION T peek(const T* shared) {
  return __atomic_load_n(shared, __ATOMIC_RELAXED);
}

WARPDICE_FUNCTION std::uint64_t claim(std::uint64_t* word, std::uint64_t value) {
  std::uint64_t was = 0;
  __atomic_compare_exchange_n(word, &was, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return was;
}

#endif

WARPDICE_FUNCTION unsigned low_bit(std::uint32_t word) { return top_bit(word & (0U - word)); }

}  // namespace warpdice::life
