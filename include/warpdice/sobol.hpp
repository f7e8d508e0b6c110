// Sobol's low-discrepancy points, for quasi-Monte Carlo: the same bits on every device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "warpdice/buffer.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/kernel/sobol.hpp"

namespace warpdice {

/// The tables of a sequence, on a device. Points come in Gray code order, and point 0 is the origin until it is
/// scrambled.
class Sobol {
 public:
  static constexpr std::size_t kMaxJoeKuoDims = 3667;

  /// With the direction numbers of Joe and Kuo (2008), for 2^64 points.
  Sobol(const Device& device, std::size_t dims);

  /// With your own: `bits` numbers for each dimension in turn, each a fraction of 2^bits. There are 2^bits points.
  Sobol(const Device& device, std::span<const std::uint64_t> directions, unsigned bits);

  /// Owen's scrambling, in place of any before. Coordinates are then never 0 or 1, and each stream is an independent
  /// replica.
  void scramble(Seed seed, Stream stream = {});

  /// Writes points `first` and on, a row of dims() each. It runs in the stream of `out`, and does not wait for a GPU.
  void fill(Span<float> out, std::uint64_t first = 0) const;
  void fill(Span<double> out, std::uint64_t first = 0) const;

  /// The same through the inverse normal CDF. It takes the middle of each coordinate's last digit, so all are finite.
  void fill_normal(Span<float> out, std::uint64_t first = 0) const;
  void fill_normal(Span<double> out, std::uint64_t first = 0) const;

  [[nodiscard]] const Device& device() const { return tables_.device(); }
  [[nodiscard]] std::size_t dims() const;

  /// For kernels on that device, while this lives and is not scrambled again.
  [[nodiscard]] kernel::Sobol view() const { return kernel::Sobol(tables()); }

 private:
  [[nodiscard]] detail::SobolTables tables() const;

  template <class Real>
  void fill_as(Span<Real> out, std::uint64_t first, bool as_normals) const;

  /// The rows of directions, and then those of keys.
  Buffer<std::uint64_t> tables_;
  unsigned bits_;
  bool is_scrambled_ = false;
};

}  // namespace warpdice
