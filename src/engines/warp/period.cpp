#include "engines/warp/period.hpp"

#include <algorithm>

#include "warpdice/kernel/detail/warp_step.hpp"

namespace warpdice::engines {
namespace {

/// Only a shortcut, which turns down nineteen candidates in twenty. An irreducible factor of degree k divides
/// z^(2^n) - z if k divides n.
bool has_small_factor(const Polynomial& polynomial, const Ring& ring) {
  constexpr unsigned kLargestDegree = 14;
  Residue power{2};
  for (unsigned n = 1; n <= kLargestDegree; ++n) {
    power = ring.square(power);
    if (2 * n > kLargestDegree && share_a_factor(polynomial, polynomial_of(power) ^ Polynomial(2))) {
      return true;
    }
  }
  return false;
}

}  // namespace

Polynomial polynomial_of(const WarpParameters& engine) {
  std::vector<std::uint32_t> state(engine.state_words(), ~0U);
  std::uint32_t unused[kMaxWarpLanes];
  std::vector<bool> bits;
  while (bits.size() < std::size_t{2} * state_bits(engine)) {
    bits.push_back(state[0] % 2 == 1);
    detail::warp_step(engine, state.data(), unused);
  }
  return minimal_polynomial(bits);
}

bool is_primitive(const Polynomial& polynomial) {
  if (!polynomial[0] || polynomial.count() % 2 == 0) {
    return false;  // z or z + 1 divides it
  }
  const Ring ring(polynomial);
  const auto gives_one = [&](const Natural& exponent) { return ring.power_of_z(exponent) == Residue{1}; };
  return !has_small_factor(polynomial, ring) && gives_one(all_ones(ring.degree())) &&
         std::ranges::none_of(largest_divisors_of_all_ones(ring.degree()), gives_one);
}

bool has_full_period(const WarpParameters& engine) {
  const Polynomial polynomial = polynomial_of(engine);
  return degree_of(polynomial) == static_cast<int>(state_bits(engine)) && is_primitive(polynomial);
}

}  // namespace warpdice::engines
