#include "random/tables/joe_kuo.hpp"

#include <bit>
#include <boost/random/sobol.hpp>

#include "runtime/fail.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::random {

using JoeKuo = boost::random::default_sobol_table;

constexpr unsigned kBits = detail::SobolTables::kBits;
static_assert(JoeKuo::max_dimension == Sobol::kMaxJoeKuoDims);

/// Sobol's recurrence, from each dimension's primitive polynomial and first numbers. The first dimension has neither.
std::vector<std::uint64_t> joe_kuo_directions(std::size_t dims) {
  if (dims == 0 || dims > Sobol::kMaxJoeKuoDims) {
    fail("sobol: dims must be from 1 to {} without direction numbers of your own, got {}", Sobol::kMaxJoeKuoDims, dims);
  }
  std::vector<std::uint64_t> all(dims * kBits);
  for (std::size_t dim = 0; dim < dims; ++dim) {
    std::uint64_t* const directions = &all[dim * kBits];
    const unsigned polynomial = dim == 0 ? 0U : JoeKuo::polynomial(dim - 1);
    const unsigned degree = dim == 0 ? kBits : static_cast<unsigned>(std::bit_width(polynomial)) - 1;
    for (unsigned bit = 0; bit < degree; ++bit) {
      directions[bit] = std::uint64_t{dim == 0 ? 1U : JoeKuo::minit(dim - 1, bit)} << (kBits - 1 - bit);
    }
    for (unsigned bit = degree; bit < kBits; ++bit) {
      directions[bit] = directions[bit - degree] >> degree;
      for (unsigned back = 1; back <= degree; ++back) {
        directions[bit] ^= ((polynomial >> (degree - back)) & 1U) * directions[bit - back];
      }
    }
  }
  return all;
}

}  // namespace warpdice::random
