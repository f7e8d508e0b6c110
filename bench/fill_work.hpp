// warpdice's side of a race.
#pragma once

#include "timing.hpp"
#include "warpdice/random.hpp"

namespace warpdice::bench {

/// Each run fills `out` with the next values.
template <class T, class Distribution>
Work fill_work(Span<T> out, Distribution distribution, std::uint64_t offset = 0) {
  return
      [out, distribution, generator = Generator(Seed{1}, {}, offset)]() mutable { generator.fill(out, distribution); };
}

/// The first `count` elements of a buffer, as another type and for another stream or thread count.
template <class T>
Span<T> view_as(const Device& device, Buffer<double>& memory, std::size_t count) {
  return {device, reinterpret_cast<T*>(memory.data()), count};
}

}  // namespace warpdice::bench
