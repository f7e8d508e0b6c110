// What all methods ask of a market. Its results have the same bits on every machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {

/// A curve, or a constant rate as a curve of one node. The market must outlive it.
class ZeroRates {
 public:
  struct Weight {
    std::size_t node;
    double weight;
  };

  explicit ZeroRates(const Curve& curve) : times_(curve.times), rates_(curve.rates) {}
  explicit ZeroRates(const double& constant) : rates_(&constant, 1) {}

  [[nodiscard]] std::span<const double> times() const { return times_; }
  [[nodiscard]] std::span<const double> rates() const { return rates_; }

  /// The integral of the forward rate from today, which is the zero rate times the time.
  [[nodiscard]] double until(double time) const;

  /// The derivatives of that integral by the rates of the two nodes around the time, which may be the same node.
  [[nodiscard]] std::array<Weight, 2> weights_at(double time) const;

 private:
  std::span<const double> times_, rates_;
};

ZeroRates rates_of(const Market& market);
ZeroRates yields_of(const Market& market, std::size_t asset);

enum class Dynamics : std::uint8_t { black_scholes, heston, local_volatility };

inline Dynamics dynamics_of(const Market& market) {
  if (!market.heston.empty()) {
    return Dynamics::heston;
  }
  return market.surfaces.empty() ? Dynamics::black_scholes : Dynamics::local_volatility;
}

/// Whether any asset pays a positive amount by that time.
bool pays_cash_until(const Market& market, double time);

/// The row that holds just before `time`.
std::size_t row_at(const Surface& surface, double time);

double volatility_at(const Surface& surface, std::size_t row, double log_price);

/// The root of the asset's mean variance until the maturity. For a surface, it is that at today's price.
double typical_volatility(const Market& market, std::size_t asset, double maturity);

/// The largest of those, times the root of the maturity.
double total_volatility(const Market& market, double maturity);

/// (1 - exp(-x)) / x, for x from 0 up.
double mean_decay(double x);

}  // namespace warpdice::pricing
