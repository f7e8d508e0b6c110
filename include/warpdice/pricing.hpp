// Option pricing on the CPU and CUDA, by closed forms, PDEs and Monte Carlo.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "warpdice/device.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/plan/planner.hpp"
#include "warpdice/pricing/contracts.hpp"
#include "warpdice/pricing/market.hpp"
#include "warpdice/pricing/payoff.hpp"
#include "warpdice/span.hpp"

namespace warpdice::pricing {

using Contract = std::variant<Option, Autocallable, Payoff, Script>;

/// The precision of plain Black-Scholes paths, and of a grid that you give. All else is in f64.
enum class Precision : std::uint8_t { f32, f64 };

enum class Points : std::uint8_t {
  /// Scrambled, through a Brownian bridge.
  sobol,
  pseudo_random
};

/// `automatic` takes the first of the others that applies to the job, which is the most accurate.
enum class Method : std::uint8_t { automatic, closed_form, pde, monte_carlo };

/// How to price. The paths and their settings matter to Monte Carlo alone.
struct Sampling {
  /// The count in all, rounded up so that each replica gets the same. It is 2^20 by default, and more are drawn if the
  /// sample is too thin to trust. With a tolerance it is the limit, which is 2^32 by default.
  std::optional<std::uint64_t> paths = {};
  /// Independent estimates, whose spread gives the standard error.
  std::uint32_t replicas = 32;
  Seed seed = {};
  Stream stream = {};
  Points points = Points::sobol;
  /// The paths double until the standard error is at most this, or there are `paths` of them.
  std::optional<double> tolerance = {};
  bool greeks = false;
  bool convergence = false;
  Method method = Method::automatic;
  /// The time steps until the maturity, for a model that needs them. By default they are chosen to meet the tolerance.
  /// Dates, dividends and quick mean reversion may add more.
  std::optional<std::uint32_t> steps = {};
  /// Whether the Greeks include these two, which may take as long as all others.
  bool gamma_and_theta = true;
};

struct Estimate {
  double value = 0;
  /// The truth is within two of these at least 9 times in 10. It is NaN with one replica.
  double standard_error = 0;
};

struct Checkpoint {
  std::uint64_t paths;
  Estimate price;
};

/// The derivative of a price by one number of the market.
struct Sensitivity {
  /// As a job names it, such as "heston[0].kappa" or "rate.rates[2]".
  std::string input;
  Estimate derivative;
};

struct Valuation {
  /// Its standard error includes that of time steps and grids.
  Estimate price;
  /// The standard error, and for a lower bound also an allowance for the distance from the true price.
  double error = 0;
  Method method = Method::monte_carlo;
  /// True if Monte Carlo priced early exercise. The rule that it fits can only be worse than the best one.
  bool is_lower_bound = false;
  /// Monte Carlo's paths, and the time steps of each.
  std::uint64_t paths = 0, steps = 0;
  /// If Greeks were wanted: the first and second derivatives by each asset's spot, and the derivative by a shift of
  /// all its volatilities. Heston's volatilities are the roots of v0 and theta.
  std::vector<Estimate> deltas = {}, gammas = {}, vegas = {};
  /// The derivatives by a shift of all interest rates, and by the passing of time, in years.
  std::optional<Estimate> rho = {}, theta = {};
  /// The derivatives by all numbers of the market but the spots and constant volatilities.
  std::vector<Sensitivity> sensitivities = {};
  /// At each doubling of the paths, if that was wanted.
  std::vector<Checkpoint> convergence = {};
  /// False if a tolerance was given and not met. The last warning then says why.
  bool meets_tolerance = true;
  std::vector<std::string> warnings = {};
};

/// One entry of a book, with the arguments of Pricer::price.
struct Trade {
  Market market;
  /// Empty for a script.
  std::vector<double> dates;
  Contract contract;
  Sampling sampling = {};
};

/// A trade's valuation, or the reason why it has none.
struct Outcome {
  std::optional<Valuation> valuation = {};
  std::string failure = {};
};

/// dx = x^beta exp(y - nu^2 t / 2) dW and dy = nu dZ, with W and Z independent, from x = spot and y = ln(alpha).
/// There is no interest, and x is absorbed at 0. A call is worth the put plus spot - strike, for a beta above 1 too.
struct LocalVolatility {
  double spot, maturity, alpha, nu, beta;
};

/// An evenly spaced grid for the PDE, as counts of points.
struct Grid {
  std::size_t x = 256, y = 64, times = 128;
  /// The span of x. By default 20 alpha spot sqrt(maturity).
  std::optional<double> width = {};
};

/// The PDE's price for each strike, in the order of the strikes, with what else is known of each.
struct Smile : std::vector<double> {
  /// An estimate of how far each price may be from the model's true price.
  std::vector<double> errors;
  /// NaN where the price does not determine one.
  std::vector<double> implied_volatilities;
  std::vector<std::string> warnings;
};

/// Keeps one arena, so that calls after the largest allocate nothing on the device. It serves one thread at a time.
class Pricer {
 public:
  explicit Pricer(const Device& device, Precision precision = Precision::f64);
  ~Pricer();
  Pricer(Pricer&& other) noexcept;
  Pricer& operator=(Pricer&& other) noexcept;

  /// The dates rise to the maturity, from 0 or later. Monte Carlo gives the same bits on every device.
  /// Throws Error if it finds no price that can be trusted.
  Valuation price(const Market& market, std::span<const double> dates, const Contract& contract,
                  const Sampling& sampling = {});

  Valuation price(const Market& market, std::initializer_list<double> dates, const Contract& contract,
                  const Sampling& sampling = {}) {
    return price(market, std::span(dates), contract, sampling);
  }

  Valuation price(const Market& market, const Script& script, const Sampling& sampling = {}) {
    return price(market, std::span<const double>(), script, sampling);
  }

  /// An outcome for each trade. One that is invalid, or has no price that can be trusted, does not affect the others.
  std::vector<Outcome> price(std::span<const Trade> book);

  /// Simulates the prices of the assets, today and on each of the dates. `prices` is on the pricer's device, and has
  /// the shape (paths, 1 + dates, assets), which sets the number of paths. In Heston's model, `variances` may have the
  /// same shape. The sampling gives the seed, the stream, the points and the steps.
  void simulate(const Market& market, std::span<const double> dates, Span<double> prices, const Sampling& sampling = {},
                std::optional<Span<double>> variances = {});

  /// By the PDE, for all strikes at once. It fits and refines its own grid, and throws Error if that does not make the
  /// prices accurate.
  Smile price(const LocalVolatility& model, std::span<const double> strikes, Right right = Right::call);

  Smile price(const LocalVolatility& model, std::initializer_list<double> strikes, Right right = Right::call) {
    return price(model, std::span(strikes), right);
  }

  /// The same on a grid of your own, which is used as it is.
  Smile price(const LocalVolatility& model, std::span<const double> strikes, Right right, const Grid& grid);

  /// It is called now and then with the paths or time steps done since its last call, or in a book with the trades. It
  /// may throw, to end the work.
  void on_progress(std::function<void(std::uint64_t)> report);

  /// The arena of the last call.
  [[nodiscard]] std::optional<plan::Plan> last_plan() const;

 private:
  struct State;
  [[nodiscard]] State& workspace() const;

  std::unique_ptr<State> workspace_;
};

/// Black's formula, without discounting.
double black_price(Right right, double forward, double strike, double maturity, double volatility);

/// Its inverse. NaN where no positive volatility gives the price.
double implied_volatility(Right right, double forward, double strike, double maturity, double price);

}  // namespace warpdice::pricing
