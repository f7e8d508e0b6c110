#include "engines/warp/search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "engines/warp/period.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"
#include "warpdice/device.hpp"
#include "warpdice/kernel/detail/warp_step.hpp"

namespace warpdice::engines {
namespace {

/// WarpStandard needs 55.
constexpr unsigned kMaxStepsToMix = 60;

/// Not the standard library's distributions, which differ between releases.
unsigned below(Philox& random, unsigned bound) { return detail::high_half(std::uint64_t{random()} * bound); }

std::vector<std::uint8_t> draw_permutation(Philox& random, unsigned lanes) {
  std::vector<std::uint8_t> order(lanes);
  std::iota(order.begin(), order.end(), std::uint8_t{0});
  for (unsigned last = lanes - 1; last > 0; --last) {
    std::swap(order[last], order[below(random, last + 1)]);
  }
  return order;
}

/// The right shifts along a cycle of at most `room` lanes, in which each lane's word b is the next one's word a.
/// Random shifts would almost always lose state bits. None is lost if the shifts repeat a pattern over
/// which left + right adds up to a divisor of 32.
std::vector<std::uint8_t> draw_cycle(Philox& random, unsigned left, unsigned room) {
  const unsigned period = 1 + below(random, std::min(room, 32 / left));
  unsigned total = 32;
  while (total / 2 >= period * left && below(random, 3) == 0) {
    total /= 2;
  }
  std::vector<std::uint8_t> shifts(period);
  for (unsigned spare = total - period * left; spare > 0; --spare) {
    ++shifts[below(random, period)];
  }
  shifts.resize(std::size_t{period} * (1 + below(random, room / period)));
  for (std::size_t k = period; k < shifts.size(); ++k) {
    shifts[k] = shifts[k - period];
  }
  return shifts;
}

WarpParameters draw_candidate(unsigned lanes, Philox& random) {
  WarpParameters engine{.lanes = lanes, .left = 2 + below(random, 9)};
  const std::vector<std::uint8_t> lane = draw_permutation(random, lanes);
  const std::vector<std::uint8_t> word = draw_permutation(random, lanes);
  for (unsigned first = 0; first < lanes;) {
    const std::vector<std::uint8_t> shifts = draw_cycle(random, engine.left, lanes - first);
    const auto length = static_cast<unsigned>(shifts.size());
    // In a cycle of one, a and b would be the same word.
    if (length == 1 || first + length + 1 == lanes) {
      continue;
    }
    for (unsigned k = 0; k < length; ++k) {
      engine.a[lane[first + k]] = word[first + k];
      engine.b[lane[first + k]] = word[first + (k + 1) % length];
      engine.right[lane[first + k]] = shifts[k];
    }
    first += length;
  }
  return engine;
}

/// Gives up after kMaxStepsToMix.
unsigned steps_to_mix(const WarpParameters& engine) {
  unsigned most = 0;
  for (unsigned lane = 0; lane < engine.lanes && most <= kMaxStepsToMix; ++lane) {
    for (const std::uint32_t word : {1U, 1U << 16, 1U << 31}) {
      std::vector<std::uint32_t> state(engine.lanes);
      state[lane] = word;
      const auto ones = [&] {
        return std::transform_reduce(state.begin(), state.end(), 0, std::plus{}, std::popcount<std::uint32_t>);
      };
      unsigned steps = 0;
      for (std::uint32_t unused[kMaxWarpLanes]; ones() < 0.45 * state_bits(engine) && steps <= kMaxStepsToMix;
           ++steps) {
        detail::warp_step(engine, state.data(), unused);
      }
      most = std::max(most, steps);
    }
  }
  return most;
}

std::optional<Finding> try_candidate(unsigned lanes, Seed seed, std::uint64_t number) {
  Philox random(seed, Stream{number});
  const WarpParameters engine = draw_candidate(lanes, random);
  const Polynomial polynomial = polynomial_of(engine);
  const auto terms = static_cast<unsigned>(polynomial.count());
  if (degree_of(polynomial) != static_cast<int>(state_bits(engine)) || terms < 0.45 * state_bits(engine) ||
      !is_primitive(polynomial)) {
    return std::nullopt;
  }
  const Finding found{.engine = engine, .candidates = number + 1, .terms = terms, .steps_to_mix = steps_to_mix(engine)};
  return found.steps_to_mix <= kMaxStepsToMix ? std::optional(found) : std::nullopt;
}

}  // namespace

Finding search(std::uint64_t lanes, Seed seed) {
  if (lanes != 8 && lanes != 16 && lanes != 32 && lanes != 64) {
    fail("search: the lanes must be 8, 16, 32 or 64, got {}", lanes);
  }
  constexpr std::size_t kBatch = 512;
  std::vector<std::optional<Finding>> batch(kBatch);
  for (std::uint64_t first = 0;; first += kBatch) {
    runtime::in_parallel(Device::cpu().threads(), kBatch, [&](std::size_t k) {
      batch[k] = try_candidate(static_cast<unsigned>(lanes), seed, first + k);
    });
    for (const std::optional<Finding>& found : batch) {
      if (found) {
        return *found;
      }
    }
  }
}

}  // namespace warpdice::engines
