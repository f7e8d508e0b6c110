// GSL's samplers, with each of its fastest engines. There are no variants if GSL was not there at build time.
// It computes in double, whatever the values are stored as.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bench/timing.hpp"

namespace warpdice::bench {

/// The names and the parameters are warpdice's, and a distribution that is not listed has no variants.
/// A vector's parameters are its alpha, its mean and then its covariance, or its dimensions.
template <class Real>
std::vector<Variant> gsl_reals(std::string_view name, std::span<Real> out, const std::vector<double>& parameters = {});

std::vector<Variant> gsl_integers(std::string_view name, std::span<std::int32_t> out,
                                  const std::vector<double>& parameters);

}  // namespace warpdice::bench
