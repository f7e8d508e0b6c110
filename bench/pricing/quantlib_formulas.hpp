// QuantLib's formulas and calibrations, under constant rates. Times are whole days of a 360-day year.
#pragma once

#include <array>
#include <functional>
#include <vector>

namespace warpdice::quantlib {

struct Asset {
  double spot, rate, dividend;
};

/// v0, kappa, theta, xi and rho.
using HestonParameters = std::array<double, 5>;

struct VolatilityQuote {
  int days;
  double strike, volatility;
};

/// These return a function that prices a call afresh. Setting up the engine is not part of it.
std::function<double()> black_scholes_call(const Asset& asset, double volatility, int days, double strike);
std::function<double()> heston_call(const Asset& asset, const HestonParameters& model, int days, double strike);

/// By AndreasenHugeVolatilityInterpl on 500 points. It returns the largest error in its own scheme's volatilities.
double calibrate_surface(const Asset& asset, const std::vector<VolatilityQuote>& quotes);

/// By HestonModel::calibrate, with Levenberg and Marquardt's method.
HestonParameters calibrate_heston(const Asset& asset, const std::vector<VolatilityQuote>& quotes,
                                  const HestonParameters& start);

}  // namespace warpdice::quantlib
