#include "pricing/methods.hpp"
#include "pricing/monte_carlo/price_paths.hpp"
#include "pricing/pde/smile.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {

struct Pricer::State : Workspace {
  using Workspace::Workspace;
};

Pricer::Pricer(const Device& device, Precision precision) : workspace_(std::make_unique<State>(device, precision)) {}
Pricer::~Pricer() = default;
Pricer::Pricer(Pricer&& other) noexcept = default;
Pricer& Pricer::operator=(Pricer&& other) noexcept = default;

Pricer::State& Pricer::workspace() const {
  if (!workspace_) {
    fail("Pricer: it was moved from");
  }
  return *workspace_;
}

Valuation Pricer::price(const Market& market, std::span<const double> dates, const Contract& contract,
                        const Sampling& sampling) {
  return price_job(workspace(), checked_job(market, dates, contract, sampling));
}

std::vector<Outcome> Pricer::price(std::span<const Trade> book) { return price_book(workspace(), book); }

void Pricer::simulate(const Market& market, std::span<const double> dates, Span<double> prices,
                      const Sampling& sampling, std::optional<Span<double>> variances) {
  simulate_prices(workspace(), market, dates, prices, sampling, variances);
}

Smile Pricer::price(const LocalVolatility& model, std::span<const double> strikes, Right right) {
  return smile_of(workspace(), model, strikes, right, std::nullopt);
}

Smile Pricer::price(const LocalVolatility& model, std::span<const double> strikes, Right right, const Grid& grid) {
  return smile_of(workspace(), model, strikes, right, grid);
}

void Pricer::on_progress(std::function<void(std::uint64_t)> report) { workspace().on_progress = std::move(report); }

std::optional<plan::Plan> Pricer::last_plan() const { return workspace().last_plan; }

}  // namespace warpdice::pricing
