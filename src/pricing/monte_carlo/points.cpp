#include "pricing/monte_carlo/points.hpp"

#include <algorithm>
#include <bit>

#include "random/tables/joe_kuo.hpp"
#include "warpdice/kernel/detail/draw.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::pricing {
namespace {

using detail::paths::kGroupBits;
using detail::paths::kGroupSize;

detail::PhiloxKey key_of(const Sampling& sampling, std::uint64_t part) {
  const detail::PhiloxBlock hash =
      detail::philox_block(detail::seed_key(detail::seed_of_part(sampling.seed.value, detail::DrawKind::paths, part)),
                           sampling.stream.value, 0);
  return {hash.c0, hash.c1};
}

/// Bit b of an index is in bits b and b - 1 of its Gray code.
std::uint32_t digits_of_bit(const std::uint32_t* directions, std::uint32_t bit) {
  return bit >= kDigitBits ? 0 : directions[bit] ^ (bit > 0 ? directions[bit - 1] : 0);
}

}  // namespace

PointSet points_for(const Sampling& sampling, std::uint32_t dims, std::vector<std::uint32_t>& known, Purpose purpose) {
  const std::size_t sobol_dims =
      sampling.points == Points::sobol ? std::min<std::size_t>(dims, Sobol::kMaxJoeKuoDims) : 0;
  if (known.size() < sobol_dims * kDigitBits) {
    const std::vector<std::uint64_t> wide = random::joe_kuo_directions(sobol_dims);
    known.resize(sobol_dims * kDigitBits);
    for (std::size_t k = 0; k < known.size(); ++k) {
      known[k] = detail::high_half(wide[k / kDigitBits * detail::SobolTables::kBits + k % kDigitBits]);
    }
  }
  const bool is_fitting = purpose == Purpose::fitting;
  return {.directions = std::span(known).first(sobol_dims * kDigitBits),
          .replicas = is_fitting ? 1 : sampling.replicas,
          .is_scrambled = true,
          .scrambling = key_of(sampling, is_fitting ? 2 : 0),
          .filling = key_of(sampling, is_fitting ? 3 : 1)};
}

void stage_sequence(const PointSet& points, std::uint64_t end_point, Staging& staging,
                    detail::paths::Sequence& sequence) {
  const auto bits = static_cast<std::uint32_t>(std::bit_width((end_point - 1) | 1U));
  const std::uint32_t levels = (bits + kGroupBits - 1) / kGroupBits;
  sequence = {nullptr, levels, points.sobol_dims(), points.is_scrambled, points.scrambling, points.filling};
  std::uint32_t* table =
      staging.reserve(sequence.digits, std::size_t{points.sobol_dims()} * levels * kGroupSize).data();
  for (std::uint32_t dim = 0; dim < points.sobol_dims(); ++dim) {
    for (std::uint32_t level = 0; level < levels; ++level, table += kGroupSize) {
      table[0] = 0;
      WARPDICE_UNROLL
      for (std::uint32_t bit = 0; bit < kGroupBits; ++bit) {
        const std::uint32_t plain = digits_of_bit(&points.directions[dim * kDigitBits], level * kGroupBits + bit);
        const std::uint32_t added = points.is_scrambled ? detail::reversed_bits(plain) : plain;
        for (std::uint32_t lower = 0; lower < 1U << bit; ++lower) {
          table[(1U << bit) + lower] = table[lower] ^ added;
        }
      }
    }
  }
}

}  // namespace warpdice::pricing
