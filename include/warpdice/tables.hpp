// The distributions that work out a table once, and keep it on a device. Copies share the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "warpdice/buffer.hpp"
#include "warpdice/kernel/table_views.hpp"

namespace warpdice {

/// Draws k with a probability in proportion to weights[k], in constant time.
class Categorical {
 public:
  /// Up to 2^31 - 1 weights, none negative. One below 2^-62 of the largest counts as zero.
  Categorical(const Device& device, std::span<const double> weights);

  [[nodiscard]] const Device& device() const { return columns_->device(); }
  [[nodiscard]] std::size_t size() const { return columns_->size(); }

  /// For kernels on that device, while this lives.
  [[nodiscard]] kernel::Categorical view() const;

  // Without moves, no object is ever empty.
  Categorical(const Categorical&) = default;
  Categorical& operator=(const Categorical&) = default;

 private:
  std::shared_ptr<const Buffer<detail::AliasColumn>> columns_;
};

/// Each draw is a row of the output.
class MultivariateNormal {
 public:
  static constexpr double kDefaultTolerance = 1e-8;

  /// `cov` has a row after another. It is symmetric and positive semidefinite, so it may be singular.
  ///
  /// It may miss that by rounding, and by `tolerance` times its largest variance. Its symmetric part is then used, with
  /// the variances raised as little as makes it valid. An infinite tolerance takes any matrix.
  MultivariateNormal(const Device& device, std::span<const double> mean, std::span<const double> cov,
                     double tolerance = kDefaultTolerance);

  [[nodiscard]] const Device& device() const;
  [[nodiscard]] std::size_t dims() const;

  /// For kernels on that device, while this lives. Throws if the parameters are beyond the type's range.
  template <class Real>
  [[nodiscard]] kernel::MultivariateNormal<Real> view() const;

  MultivariateNormal(const MultivariateNormal&) = default;
  MultivariateNormal& operator=(const MultivariateNormal&) = default;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace warpdice
