#include "pricing/monte_carlo.hpp"
#include "pricing/pde.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {

struct Pricer::State : Engine {
  using Engine::Engine;
};

Pricer::Pricer(const Device& device, Precision precision) : engine_(std::make_unique<State>(device, precision)) {}
Pricer::~Pricer() = default;
Pricer::Pricer(Pricer&& other) noexcept = default;
Pricer& Pricer::operator=(Pricer&& other) noexcept = default;

Pricer::State& Pricer::engine() const {
  if (!engine_) {
    fail("Pricer: it was moved from");
  }
  return *engine_;
}

Valuation Pricer::price(const Market& market, std::span<const double> dates, const Contract& contract,
                        const Sampling& sampling) {
  return simulate(engine(), market, dates, contract, sampling);
}

std::vector<double> Pricer::price(const LocalVolatility& model, std::span<const double> strikes, Right right,
                                  const Grid& grid) {
  return solve(engine(), mesh_of(model, grid), strikes, right);
}

void Pricer::on_progress(std::function<void(std::uint64_t)> report) { engine().on_progress = std::move(report); }

std::optional<plan::Plan> Pricer::last_plan() const { return engine().last_plan; }

}  // namespace warpdice::pricing
