// QuantLib's prices of options on one asset with early exercise or barriers. Times are days of a 360-day year.
#pragma once

#include <cstddef>
#include <vector>

namespace warpdice::quantlib {

struct Vanilla {
  bool is_call;
  double spot, strike, volatility, rate, dividend;
  int days;
};

struct Payment {
  int day;
  double amount;
};

struct Variance {
  double v0, kappa, theta, xi, rho;
};

/// By Andersen, Lake and Offengenden's integral equation, to about eight digits. The rates must not be negative.
double american_by_integral(const Vanilla& option);

/// By FdBlackScholesVanillaEngine, with the price falling by each dividend.
double american_by_differences(const Vanilla& option, std::size_t steps, std::size_t nodes,
                               const std::vector<Payment>& dividends = {});

/// By FdHestonVanillaEngine, with half as many nodes for the variance as for the price.
double american_in_heston(const Vanilla& option, const Variance& model, std::size_t steps, std::size_t nodes);

double european_in_heston(const Vanilla& option, const Variance& model);

/// A European option whose barrier is watched continuously.
double with_barrier(const Vanilla& option, double level, bool knocks_in);

}  // namespace warpdice::quantlib
