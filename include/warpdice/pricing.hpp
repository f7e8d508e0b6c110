// Option pricing on the CPU and CUDA: Monte Carlo under Black and Scholes, and a local-volatility PDE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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
#include "warpdice/pricing/payoff.hpp"

namespace warpdice::pricing {

using Contract = std::variant<Option, Autocallable, Payoff>;

/// The precision of the paths, and of a grid that you give. Sums, Greeks and fitted grids are always in f64, and so
/// are paths that need importance sampling or that move too little for f32.
enum class Precision : std::uint8_t { f32, f64 };

enum class Points : std::uint8_t {
  /// Scrambled, through a Brownian bridge.
  sobol,
  pseudo_random
};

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

struct Valuation {
  Estimate price;
  std::uint64_t paths = 0;
  /// The derivatives by each asset's spot and volatility, if Greeks were wanted.
  std::vector<Estimate> deltas = {}, vegas = {};
  /// At each doubling of the paths, if that was wanted.
  std::vector<Checkpoint> convergence = {};
  /// False if a tolerance was given and not met. The last warning then says why.
  bool meets_tolerance = true;
  std::vector<std::string> warnings = {};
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

  /// By Monte Carlo, with the same bits on every device. The dates rise to the maturity, from 0 or later.
  /// Throws Error if even a much larger sample cannot be trusted.
  Valuation price(const Market& market, std::span<const double> dates, const Contract& contract,
                  const Sampling& sampling = {});

  /// By the PDE, for all strikes at once. It fits and refines its own grid, and throws Error if that does not make the
  /// prices accurate.
  Smile price(const LocalVolatility& model, std::span<const double> strikes, Right right = Right::call);

  /// The same on a grid of your own, which is used as it is.
  Smile price(const LocalVolatility& model, std::span<const double> strikes, Right right, const Grid& grid);

  /// It is called now and then with the paths or time steps done since its last call. It may throw, to end the work.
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
