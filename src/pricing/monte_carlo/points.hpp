// The points that drive the paths.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/staging.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

inline constexpr std::uint32_t kDigitBits = 32;

/// Point n has the xor of the directions of the bits of n's Gray code.
struct PointSet {
  /// kDigitBits for each Sobol dimension, with the first digit as the top bit. Later dimensions are pseudo-random.
  std::span<const std::uint32_t> directions;
  std::uint32_t replicas = 1;
  bool is_scrambled = false;
  detail::PhiloxKey scrambling = {}, filling = {};

  [[nodiscard]] std::uint32_t sobol_dims() const { return static_cast<std::uint32_t>(directions.size() / kDigitBits); }

  /// Scrambled digits stand for a cell of the unit interval, and others for its start.
  [[nodiscard]] double centre() const { return is_scrambled ? 0x1p-33 : 0; }
};

/// Each has points of its own. Fitting has one replica.
enum class Purpose : std::uint8_t { pricing, fitting };

/// Those of Joe and Kuo are kept in `known`. The points are valid until it grows.
PointSet points_for(const Sampling& sampling, std::uint32_t dims, std::vector<std::uint32_t>& known,
                    Purpose purpose = Purpose::pricing);

/// For the points below `end_point`.
void stage_sequence(const PointSet& points, std::uint64_t end_point, Staging& staging,
                    detail::paths::Sequence& sequence);

}  // namespace warpdice::pricing
