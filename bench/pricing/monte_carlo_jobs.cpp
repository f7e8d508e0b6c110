#include "bench/pricing/monte_carlo_jobs.hpp"

#include <fmt/format.h>

#include "bench/pricing/quantlib.hpp"
#include "bench/timing.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::bench {
namespace {

constexpr pricing::Heston kHeston{0.04, 2, 0.04, 0.3, -0.7};

#if defined(WARPDICE_HAS_QUANTLIB)
Work quantlib_heston(std::size_t paths) {
  return
      [=] { quantlib::heston_call({100, 100, 0.2, 0.02, 0, 32, 11}, kHeston.kappa, kHeston.xi, kHeston.rho, paths); };
}

Work quantlib_bermudan(std::size_t paths) {
  return [=] { quantlib::bermudan_put({36, 40, 0.2, 0.06, 0, 50, 7}, paths); };
}
#else
Work quantlib_heston(std::size_t /*paths*/) { return {}; }
Work quantlib_bermudan(std::size_t /*paths*/) { return {}; }
#endif

class MonteCarloJobs {
 public:
  MonteCarloJobs(const Settings& settings, const Device& device, Section& section)
      : is_quick_(settings.quick),
        is_cpu_(device.backend() == Backend::cpu),
        // QuantLib takes seconds for each round.
        rounds_(is_cpu_ ? std::min(rounds(settings), 3) : rounds(settings)),
        pricer_(device),
        section_(section) {}

  void heston_paths() {
    const pricing::Market market{.spots = {100}, .rate = 0.02, .heston = {kHeston}};
    const std::uint64_t count = paths(1 << 18, 1 << 22);
    for (const pricing::Points points : {pricing::Points::sobol, pricing::Points::pseudo_random}) {
      // The pilot that measures the bias takes time too, and its steps do not count.
      race(fmt::format("Heston {}: steps of {} paths of 32 steps",
                       points == pricing::Points::sobol ? "Sobol" : "Philox", count),
           32 * count,
           priced(market, {32 * 11 / 360.0}, pricing::Option{.strike = 100},
                  {.paths = count, .points = points, .steps = 32}),
           by_quantlib(quantlib_heston(count)));
    }
  }

  void bermudan_put() {
    const std::uint64_t count = paths(200'000, 200'000);
    const Work ours =
        priced({.spots = {36}, .volatilities = {0.2}, .rate = 0.06}, spaced(is_quick_ ? 5 : 50, 350 / 360.0),
               pricing::Option{.right = pricing::Right::put, .strike = 40, .exercise = pricing::Exercise::bermudan},
               {.paths = count});
    const std::string name = fmt::format("Bermudan put by regression, {} paths of 50 dates", count);
    is_cpu_ ? race(name, 1, ours, by_quantlib(quantlib_bermudan(count))) : time(name, ours, 3e-3);
  }

  void basket_greeks() {
    const pricing::Market market{.spots = std::vector(20, 100.0),
                                 .volatilities = std::vector(20, 0.2),
                                 .correlations = all_alike(20, 0.3),
                                 .rate = 0.02};
    for (const std::size_t dates : {1U, 12U}) {
      const auto basket = [&](bool greeks, bool gamma_and_theta) {
        return priced(
            market, spaced(dates, 1), pricing::Option{.strike = 100, .average = pricing::Average::arithmetic},
            {.paths = paths((1 << 20) / dates, 1 << 20), .greeks = greeks, .gamma_and_theta = gamma_and_theta});
      };
      race(fmt::format("a basket of 20 assets and {} dates: all first-order Greeks", dates), 1, basket(true, false),
           {{"the price", {{"", basket(false, false)}}, 0.2}, {"with gamma and theta", {{"", basket(true, true)}}}});
    }
  }

  void five_heston_assets() {
    const pricing::Market market{.spots = std::vector(5, 100.0),
                                 .correlations = all_alike(5, 0.3),
                                 .rate = 0.05,
                                 .dividends = std::vector(5, 0.1),
                                 .heston = std::vector(5, kHeston)};
    const pricing::Option call{
        .strike = 100, .underlying = pricing::Underlying::best_of, .exercise = pricing::Exercise::bermudan};
    time("five Heston assets, 25000 paths, exercise on each of 252 steps, first-order Greeks",
         priced(market, spaced(is_quick_ ? 2 : 252, 1), call,
                {.paths = paths(25'000, 25'000), .greeks = true, .gamma_and_theta = false}),
         30e-3);
  }

  void scripts() {
    const auto beside = [&](const char* name, const pricing::Market& market, const char* text,
                            std::vector<double> dates, pricing::Contract contract) {
      const pricing::Sampling sampling{.paths = paths((1 << 22) / dates.size(), 1 << 20)};
      race(fmt::format("{} as a script", name), 1, priced(market, {}, pricing::Script{text}, sampling),
           {{"built in",
             {{"", priced(market, std::move(dates), std::move(contract), sampling)}},
             is_cpu_ ? 1 / 1.5 : 1 / 1.1}});
    };
    beside("an Asian call", {.spots = {100}, .volatilities = {0.2}, .rate = 0.05},
           "at 0: sum = 0\n every 1/60 to 1: sum = sum + S\n at 1: pay max(sum / 60 - 100, 0)", spaced(60, 1),
           pricing::Option{.strike = 100, .average = pricing::Average::arithmetic});
    pricing::Autocallable note{.notional = 100, .barrier = 0.6, .watch = pricing::Watch::on_every_date};
    for (int call = 1; call <= 6; ++call) {
      note.calls.push_back({0.5 * call, 1, 0.04 * call});
    }
    beside("an autocallable note",
           {.spots = {100, 50}, .volatilities = {0.2, 0.2}, .correlations = all_alike(2, 0.5), .rate = 0.02},
           "at 0: a = S[0]; b = S[1]; hit = 0\n"
           "every 0.004 to 3: if min(S[0] / a, S[1] / b) <= 0.6 then hit = 1 end\n"
           "every 0.5 to 3: if min(S[0] / a, S[1] / b) >= 1 then pay 100 + 4 * index; stop end\n"
           "at 3: pay 100 * (1 - hit * max(1 - min(S[0] / a, S[1] / b), 0))",
           spaced(750, 3), note);
  }

 private:
  static std::vector<double> spaced(std::size_t count, double maturity) {
    std::vector<double> dates;
    for (std::size_t k = 1; k <= count; ++k) {
      dates.push_back(maturity * static_cast<double>(k) / static_cast<double>(count));
    }
    return dates;
  }

  static std::vector<double> all_alike(std::size_t assets, double correlation) {
    std::vector<double> matrix(assets * assets, correlation);
    for (std::size_t asset = 0; asset < assets; ++asset) {
      matrix[asset * (assets + 1)] = 1;
    }
    return matrix;
  }

  [[nodiscard]] std::uint64_t paths(std::uint64_t on_cpu, std::uint64_t on_gpu) const {
    return is_quick_ ? 1024 : (is_cpu_ ? on_cpu : on_gpu);
  }

  Work priced(pricing::Market market, std::vector<double> dates, pricing::Contract contract,
              pricing::Sampling sampling) {
    sampling.method = pricing::Method::monte_carlo;
    return [this, trade = pricing::Trade{std::move(market), std::move(dates), std::move(contract), sampling}] {
      pricer_.price(trade.market, trade.dates, trade.contract, trade.sampling);
    };
  }

  /// The work is empty where QuantLib is not installed.
  [[nodiscard]] std::vector<Rival> by_quantlib(const Work& work) const {
    return is_cpu_ ? std::vector<Rival>{{"QuantLib f64",
                                         work ? std::vector<Variant>{{"", work}} : std::vector<Variant>(), 20}}
                   : std::vector<Rival>();
  }

  void race(const std::string& name, std::size_t values, const Work& ours, const std::vector<Rival>& rivals) {
    section_.results.push_back(Race{values, rounds_}.run(name, ours, rivals));
  }

  void time(const std::string& name, const Work& work, double target_on_gpu) {
    section_.latencies.push_back(
        {name, median_seconds(rounds_, work), is_cpu_ || is_quick_ ? std::nullopt : std::optional(target_on_gpu)});
  }

  bool is_quick_, is_cpu_;
  int rounds_;
  pricing::Pricer pricer_;
  Section& section_;
};

}  // namespace

void add_monte_carlo_jobs(const Settings& settings, const Device& device, Section& section) {
  MonteCarloJobs jobs(settings, device, section);
  jobs.heston_paths();
  jobs.bermudan_put();
  jobs.basket_greeks();
  jobs.five_heston_assets();
  jobs.scripts();
}

}  // namespace warpdice::bench
