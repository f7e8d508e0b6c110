// What kernels get from the distributions that keep a table on a device.
#pragma once

#include "detail/prepared.hpp"

namespace warpdice::kernel {

/// A view of a warpdice::Categorical's table, from its view().
struct Categorical : detail::Prepared<detail::CategoricalSampler, double, std::int32_t> {
  WARPDICE_FUNCTION explicit Categorical(detail::AliasTable table) : Prepared(table, true) {}
};

/// A view of a warpdice::MultivariateNormal's tables, from its view<Real>(). The members are not for users.
template <class Real>
struct MultivariateNormal {
  const Real* mean;
  const Real* factor;
  const std::uint32_t* order;
  std::uint64_t dims;
};

}  // namespace warpdice::kernel
