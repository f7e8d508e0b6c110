#include "bench/pricing/one_asset_jobs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/pricing/quantlib_one_asset.hpp"
#include "bench/timing.hpp"
#include "runtime/fail.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::bench {
namespace {

constexpr double kPutTolerance = 1.5e-4;
const pricing::Option kAmericanPut{.right = pricing::Right::put, .strike = 40, .exercise = pricing::Exercise::american};

/// Spots from 32 to 48, volatilities from 15% to 45%, rates from 2% to 8% and maturities from 3 months to 2 years. The
/// multiples of irrational numbers spread them evenly.
std::vector<pricing::Trade> book_of_puts(std::size_t count) {
  std::vector<pricing::Trade> book;
  for (std::size_t k = 1; k <= count; ++k) {
    const auto between = [k](double low, double high, double prime) {
      return std::lerp(low, high, std::fmod(static_cast<double>(k) * std::sqrt(prime), 1));
    };
    book.push_back(
        {{.spots = {between(32, 48, 2)}, .volatilities = {between(0.15, 0.45, 3)}, .rate = between(0.02, 0.08, 5)},
         {between(0.25, 2, 7)},
         kAmericanPut,
         {.tolerance = kPutTolerance}});
  }
  return book;
}

void race_american_put(const Settings& settings, pricing::Pricer& pricer, Section& section) {
  const pricing::Market market{.spots = {36}, .volatilities = {0.2}, .rate = 0.06};
  Rival rival{"QuantLib f64", {}, 20};
#if defined(WARPDICE_HAS_QUANTLIB)
  const std::size_t steps = settings.quick ? 32 : 3200;
  rival.variants.push_back({fmt::format("{} x {}", steps, steps / 4), [steps] {
                              quantlib::american_by_differences({false, 36, 40, 0.2, 0.06, 0, 360}, steps, steps / 4);
                            }});
#endif
  section.results.push_back(Race{1, rounds(settings)}.run(
      "American put to 1.5e-4", [&] { pricer.price(market, {1.0}, kAmericanPut, {.tolerance = kPutTolerance}); },
      {rival}));
  const auto time = [&](const char* name, const pricing::Market& setting, const pricing::Sampling& sampling) {
    section.latencies.push_back(
        {name, median_seconds(rounds(settings), [&] { pricer.price(setting, {1.0}, kAmericanPut, sampling); })});
  };
  time("American put with Greeks", market, {.greeks = true});
  if (!settings.quick) {
    time("American put in Heston's model", {.spots = {36}, .rate = 0.06, .heston = {{0.04, 2, 0.04, 0.4, -0.7}}}, {});
  }
}

}  // namespace

void add_one_asset_jobs(const Settings& settings, const Device& device, Section& section) {
  pricing::Pricer pricer(device);
  const bool is_cpu = device.backend() == Backend::cpu;
  if (is_cpu) {
    race_american_put(settings, pricer, section);
  }
  const std::vector<pricing::Trade> book = book_of_puts(settings.quick ? 100 : (is_cpu ? 1000 : 10'000));
  const double seconds = median_seconds(rounds(settings), [&] {
    for (const pricing::Outcome& outcome : pricer.price(book)) {
      if (!outcome.valuation || outcome.valuation->error > kPutTolerance) {
        fail<Error>("bench: an American put missed its tolerance. {}", outcome.failure);
      }
    }
  });
  section.latencies.push_back({fmt::format("a book of {} American puts to 1.5e-4", book.size()), seconds,
                               is_cpu || settings.quick ? std::nullopt : std::optional(0.05)});
}

}  // namespace warpdice::bench
