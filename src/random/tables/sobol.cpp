// Makes the tables of a Sobol sequence, and checks its fills.
#include "warpdice/sobol.hpp"

#include <bit>
#include <vector>

#include "random/backends.hpp"
#include "random/output.hpp"
#include "random/tables/joe_kuo.hpp"
#include "runtime/fail.hpp"

namespace warpdice {
namespace {

using detail::SobolTables;

constexpr unsigned kBits = SobolTables::kBits;
constexpr unsigned kRows = kBits + SobolTables::kKeys;
constexpr std::size_t kMaxDims = std::size_t{1} << 20;

std::vector<std::uint64_t> rows_of(std::span<const std::uint64_t> directions, unsigned bits) {
  if (bits == 0 || bits > kBits) {
    fail("sobol: bits must be from 1 to 64, got {}", bits);
  }
  const std::size_t dims = directions.size() / bits;
  if (dims == 0 || dims > kMaxDims || directions.size() % bits != 0) {
    fail("sobol: there must be {} direction numbers for each of 1 to 2^20 dimensions, got {}", bits, directions.size());
  }
  std::vector<std::uint64_t> rows(kRows * dims);
  for (std::size_t k = 0; k < directions.size(); ++k) {
    if (directions[k] == 0 || static_cast<unsigned>(std::bit_width(directions[k])) > bits) {
      fail("sobol: direction number {} must be above 0 and below 2^{}, got {}", k, bits, directions[k]);
    }
    rows[k % bits * dims + k / bits] = detail::reversed_bits(directions[k] << (kBits - bits));
  }
  return rows;
}

}  // namespace

Sobol::Sobol(const Device& device, std::size_t dims) : Sobol(device, random::joe_kuo_directions(dims), kBits) {}

Sobol::Sobol(const Device& device, std::span<const std::uint64_t> directions, unsigned bits)
    : tables_(device, Span<const std::uint64_t>(rows_of(directions, bits))), bits_(bits) {}

std::size_t Sobol::dims() const { return tables_.size() / kRows; }

void Sobol::scramble(Seed seed, Stream stream) {
  std::vector<std::uint64_t> keys;
  for (unsigned number = 0; number < SobolTables::kKeys; ++number) {
    const detail::PhiloxKey key = detail::seed_key(detail::seed_of_part(seed.value, detail::DrawKind::sobol, number));
    for (std::size_t dim = 0; dim < dims(); ++dim) {
      keys.push_back(detail::slot_word<double>(detail::philox_block(key, stream.value, dim), 0));
    }
  }
  copy(keys, tables_.span().subspan(kBits * dims(), keys.size()));
  is_scrambled_ = true;
}

detail::SobolTables Sobol::tables() const {
  return {.directions = tables_.data(),
          .keys = is_scrambled_ ? tables_.data() + kBits * dims() : nullptr,
          .dims = static_cast<std::uint32_t>(dims())};
}

template <class Real>
void Sobol::fill_as(Span<Real> out, std::uint64_t first, bool as_normals) const {
  random::check_device("sobol", "the tables", device(), out.device());
  const std::uint64_t points = random::rows_of("sobol", out.size(), dims());
  if (points == 0) {
    return;
  }
  if (const std::uint64_t last = ~std::uint64_t{0} >> (kBits - bits_); first > last || points - 1 > last - first) {
    fail("sobol: the sequence has 2^{} points, got {} from point {}", bits_, points, first);
  }
  random::fill(out.device(), "sobol",
               random::SobolRequest<Real>{{.out = out.data(), .count = points, .offset = first}, tables(), as_normals});
}

void Sobol::fill(Span<float> out, std::uint64_t first) const { fill_as(out, first, false); }
void Sobol::fill(Span<double> out, std::uint64_t first) const { fill_as(out, first, false); }
void Sobol::fill_normal(Span<float> out, std::uint64_t first) const { fill_as(out, first, true); }
void Sobol::fill_normal(Span<double> out, std::uint64_t first) const { fill_as(out, first, true); }

}  // namespace warpdice
