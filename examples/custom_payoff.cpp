// A payoff of one's own: a lookback call, which pays the last price less the lowest.
#include <cstdio>
#include <warpdice/pricing.hpp>

#include "for_each.hpp"

namespace pricing = warpdice::pricing;

struct Lookback {
  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path& path) const {
    auto lowest = path.spot(0);
    while (path.next()) {
      lowest = path.spot(0) < lowest ? path.spot(0) : lowest;
    }
    return path.discount() * (path.spot(0) - lowest);
  }
};

int main() {
  const pricing::Market market{.spots = {100}, .volatilities = {0.2}, .rate = 0.05};
  const std::vector dates{0.25, 0.5, 0.75, 1.0};
  bool is_right = true;
  for (const warpdice::Device& device : devices_to_try()) {
    pricing::Pricer pricer(device);
    const pricing::Estimate lookback = pricer.price(market, dates, pricing::make_payoff(Lookback{})).price;
    const pricing::Estimate call = pricer.price(market, dates, pricing::Option{.strike = 100}).price;
    std::printf("%s: lookback %.5f +- %.5f, plain call %.5f\n", device.name().c_str(), lookback.value,
                lookback.standard_error, call.value);
    is_right &= lookback.value > call.value && lookback.value < 2 * call.value;
  }
  return is_right ? 0 : 1;
}
