// European options in Heston's model (1993), by a Fourier integral.
#pragma once

#include <array>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing::formulas {

/// By the parameters, in the order of their type.
using HestonGradient = std::array<double, 5>;

/// The mean of the variance's integral until the maturity.
double mean_variance(const Heston& model, double maturity);

/// The time value of an option on a forward of 1, at a positive strike. The integral is refined until it changes by
/// less than `tolerance` times its size, and that change is the error. A gradient needs a positive xi and variance.
Estimate heston_time_value(const Heston& model, double maturity, double strike, double tolerance,
                           HestonGradient* gradient = nullptr);

}  // namespace warpdice::pricing::formulas
