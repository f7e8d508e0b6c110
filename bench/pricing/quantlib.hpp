// Prices by QuantLib, for one asset. Times are whole days of a 360-day year.
#pragma once

#include <cstddef>

namespace warpdice::quantlib {

struct Call {
  double spot, strike, volatility, rate, dividend;
  int dates, days_apart;
};

struct Estimate {
  double value, standard_error;
};

double european(const Call& call);
double geometric_asian(const Call& call);

/// The barrier is watched all the time.
double down_and_out(const Call& call, double barrier);

/// By its Monte Carlo engine, with a Brownian bridge.
double arithmetic_asian_by_sobol(const Call& call, std::size_t paths);

/// With pseudo-random numbers and, if wanted, the geometric option as a control.
Estimate arithmetic_asian(const Call& call, std::size_t paths, bool has_control);

/// On the least or greatest of two assets that differ in volatility alone, by Stulz's formula.
double rainbow(const Call& call, double other_volatility, double correlation, bool is_on_worst);

/// The put of the same terms, which may be exercised on each date, by MCAmericanEngine with its default regression.
Estimate bermudan_put(const Call& terms, std::size_t paths);

/// By MCEuropeanHestonEngine, with a step to each date. The variance starts at its mean, the volatility squared.
Estimate heston_call(const Call& call, double kappa, double xi, double rho, std::size_t paths);

}  // namespace warpdice::quantlib
