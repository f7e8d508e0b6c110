// warpdice's side of a race.
#pragma once

#include <memory>

#include "timing.hpp"
#include "warpdice/random.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice::bench {

/// Each run fills `out` with the next values.
template <class T, class Distribution>
  requires(!std::is_same_v<Distribution, WarpParameters>)
Work fill_work(Span<T> out, Distribution distribution, std::uint64_t offset = 0) {
  return
      [out, distribution, generator = Generator(Seed{1}, {}, offset)]() mutable { generator.fill(out, distribution); };
}

inline Work fill_work(Span<std::uint32_t> out, const WarpParameters& engine, std::size_t generators = 1) {
  return [out, all = std::make_shared<WarpGenerators>(out.device(), engine, generators, Seed{1})] { all->fill(out); };
}

/// The first `count` elements of a buffer, as another type and for another stream or thread count.
template <class T>
Span<T> view_as(const Device& device, Buffer<double>& memory, std::size_t count) {
  return {device, reinterpret_cast<T*>(memory.data()), count};
}

}  // namespace warpdice::bench
