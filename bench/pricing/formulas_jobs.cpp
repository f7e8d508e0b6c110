#include "bench/pricing/formulas_jobs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/pricing/quantlib_formulas.hpp"
#include "bench/timing.hpp"
#include "warpdice/pricing.hpp"
#include "warpdice/pricing/black.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::bench {
namespace formulas {
namespace {

constexpr quantlib::Asset kAsset{.spot = 100, .rate = 0.03, .dividend = 0.01};
constexpr quantlib::HestonParameters kModel{0.04, 1.5, 0.05, 0.6, -0.7};

pricing::Market heston_market() {
  const auto [v0, kappa, theta, xi, rho] = kModel;
  return {.spots = {kAsset.spot},
          .rate = kAsset.rate,
          .dividends = {kAsset.dividend},
          .heston = {{v0, kappa, theta, xi, rho}}};
}

template <class Price>
Work repeated(std::size_t count, Price price) {
  return [=] {
    for (std::size_t done = 0; done < count; ++done) {
      price();
    }
  };
}

void race_european(const Settings& settings, pricing::Pricer& pricer, bool is_heston, Section& section) {
  pricing::Market market = heston_market();
  if (!is_heston) {
    market.heston.clear();
    market.volatilities = {0.2};
  }
  const std::size_t count = settings.quick ? 10 : 1000;
  Rival rival{"QuantLib", {}, 1};
#if defined(WARPDICE_HAS_QUANTLIB)
  rival.variants.push_back({"", repeated(count, is_heston ? quantlib::heston_call(kAsset, kModel, 360, 105)
                                                          : quantlib::black_scholes_call(kAsset, 0.2, 360, 105))});
#endif
  const Work ours = repeated(count, [&] { pricer.price(market, {1}, pricing::Option{.strike = 105}); });
  section.results.push_back(Race{count, rounds(settings)}.run(
      is_heston ? "European by Heston's Fourier integral: prices" : "European by Black's formula: prices", ours, {rival}));
}

/// The model's volatilities at eight maturities from a month to two years, and nine strikes from 80 to 120.
std::vector<quantlib::VolatilityQuote> made_up_quotes(pricing::Pricer& pricer) {
  std::vector<quantlib::VolatilityQuote> quotes;
  for (const int days : {30, 60, 90, 180, 270, 360, 540, 720}) {
    for (int strike = 80; strike <= 120; strike += 5) {
      const double years = days / 360.0;
      const pricing::Option call{.strike = 1.0 * strike};
      const double price = pricer.price(heston_market(), {years}, call).price.value * std::exp(kAsset.rate * years);
      const double forward = kAsset.spot * std::exp((kAsset.rate - kAsset.dividend) * years);
      quotes.push_back({days, call.strike, implied_volatility(call.right, forward, call.strike, years, price)});
    }
  }
  return quotes;
}

void race_calibration(const Settings& settings, pricing::Pricer& pricer, bool is_heston, Section& section) {
  std::vector<quantlib::VolatilityQuote> given = made_up_quotes(pricer);
  given.resize(settings.quick ? 18 : given.size());
  std::vector<pricing::OptionQuote> quotes;
  quotes.reserve(given.size());
  for (const auto& [days, strike, volatility] : given) {
    quotes.push_back({days / 360.0, strike, volatility});
  }
  Rival rival{"QuantLib", {}, 3};
#if defined(WARPDICE_HAS_QUANTLIB)
  // It starts about where our fit does.
  const Work heston = [&] { quantlib::calibrate_heston(kAsset, given, {0.04, 1.5, 0.04, 0.4, -0.4}); };
  rival.variants.push_back({"", is_heston ? heston : [&] { quantlib::calibrate_surface(kAsset, given); }});
#endif
  const pricing::Market market = heston_market();
  const auto ours = [&] {
    return calibrate(market, quotes, is_heston ? pricing::SmileModel::heston : pricing::SmileModel::local_volatility);
  };
  const std::string job = fmt::format("calibration of {} to {} quotes, within {:.0e}: fits",
                                      is_heston ? "Heston's model" : "a surface", quotes.size(), ours().max_error);
  section.results.push_back(Race{1, rounds(settings)}.run(job, ours, {rival}));
}

void time_implied_volatilities(const Settings& settings, Section& section) {
  const std::size_t count = settings.quick ? 100 : 100'000;
  std::vector<double> strikes(count);
  std::vector<double> prices(count);
  std::vector<double> volatilities(count, 0.25);
  std::ranges::generate(strikes, [&, done = 0.0]() mutable { return 50 + 150 * done++ / static_cast<double>(count); });
  const pricing::Right right = pricing::Right::call;
  const double maturity = 1;
  const pricing::BlackOptions options{{&right, 1}, {&kAsset.spot, 1}, strikes, {&maturity, 1}};
  const Race race{count, rounds(settings)};
  section.results.push_back(race.run("black_price over an array", [&] { black_price(options, volatilities, prices); }, {}));
  section.results.push_back(
      race.run("implied_volatility over an array", [&] { implied_volatility(options, prices, volatilities); }, {}));
}

}  // namespace
}  // namespace formulas

void add_formulas_jobs(const Settings& settings, const Device& device, Section& section) {
  if (device.backend() != Backend::cpu) {
    return;
  }
  pricing::Pricer pricer(device);
  for (const bool is_heston : {false, true}) {
    formulas::race_european(settings, pricer, is_heston, section);
    formulas::race_calibration(settings, pricer, is_heston, section);
  }
  formulas::time_implied_volatilities(settings, section);
}

}  // namespace warpdice::bench
