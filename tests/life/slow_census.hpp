// A census by brute force, on sets of cells. It shares nothing with the library's but the soups and their stepping.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "warpdice/life/census.hpp"

namespace warpdice::life::slow {

using Place = std::array<std::int64_t, 3>;
using Cells = std::map<Place, unsigned>;

struct Found {
  std::uint64_t period, population;
  /// The lengths of the displacement along the axes, in rising order.
  Place distances;
  std::uint64_t count, first_stream;
  bool operator==(const Found&) const = default;
};

/// By the least of each object's phases and orientations.
using Objects = std::map<Cells, Found>;

/// For Moore's neighbourhood or the planar one. Every soup must have settled after `generations`, with periods of at
/// most 24.
Objects census(const CensusOptions& options, std::uint64_t soups, std::uint64_t generations);

/// The library's result in the same form.
Objects objects_of(const CensusResult& result, const Rule& rule);

}  // namespace warpdice::life::slow
