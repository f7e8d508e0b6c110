// Option pricing on the CPU and CUDA: Monte Carlo under Black and Scholes, and a local-volatility PDE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "warpdice/device.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/plan/planner.hpp"
#include "warpdice/pricing/contracts.hpp"
#include "warpdice/pricing/payoff.hpp"

namespace warpdice::pricing {

using Contract = std::variant<Option, Autocallable, Payoff>;

/// Of the paths and the grid. Sums are always in f64.
enum class Precision : std::uint8_t { f32, f64 };

enum class Points : std::uint8_t {
  /// Scrambled, through a Brownian bridge.
  sobol,
  pseudo_random
};

struct Sampling {
  /// In all, rounded up to a multiple of the replicas. By default 2^20, or with a tolerance at most 2^32.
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
  /// NaN with one replica.
  double standard_error = 0;
};

struct Checkpoint {
  std::uint64_t paths;
  Estimate price;
};

struct Valuation {
  Estimate price;
  std::uint64_t paths = 0;
  /// For each asset, if greeks were wanted: central differences on the same random numbers, over 1% of the spot and
  /// over 0.01 of volatility to each side.
  std::vector<Estimate> deltas = {}, vegas = {};
  /// At each doubling of the paths, if that was wanted.
  std::vector<Checkpoint> convergence = {};
};

/// dx = x^beta exp(y - nu^2 t / 2) dW and dy = nu dZ, with W and Z independent, from x = spot and y = ln(alpha).
/// There is no interest.
struct LocalVolatility {
  double spot, maturity, alpha, nu, beta;
};

/// Counts of points.
struct Grid {
  std::size_t x = 256, y = 64, times = 128;
  /// The span of x. By default 20 alpha spot sqrt(maturity).
  std::optional<double> width = {};
};

/// Keeps one arena, so that calls after the largest allocate nothing on the device. It serves one thread at a time.
class Pricer {
 public:
  explicit Pricer(const Device& device, Precision precision = Precision::f64);
  ~Pricer();
  Pricer(Pricer&& other) noexcept;
  Pricer& operator=(Pricer&& other) noexcept;

  /// By Monte Carlo, with the same bits on every device. The dates rise from above 0 to the maturity.
  Valuation price(const Market& market, std::span<const double> dates, const Contract& contract,
                  const Sampling& sampling = {});

  /// A price for each strike, by ADI. All come from one solve.
  std::vector<double> price(const LocalVolatility& model, std::span<const double> strikes, Right right = Right::call,
                            const Grid& grid = {});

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
