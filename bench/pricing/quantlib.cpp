#include "bench/pricing/quantlib.hpp"

#include <ql/exercise.hpp>
#include <ql/instruments/asianoption.hpp>
#include <ql/instruments/barrieroption.hpp>
#include <ql/instruments/basketoption.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/pricingengines/asian/analytic_discr_geom_av_price.hpp>
#include <ql/pricingengines/asian/mc_discr_arith_av_price.hpp>
#include <ql/pricingengines/barrier/analyticbarrierengine.hpp>
#include <ql/pricingengines/basket/stulzengine.hpp>
#include <ql/pricingengines/vanilla/analyticeuropeanengine.hpp>
#include <ql/pricingengines/vanilla/mcamericanengine.hpp>
#include <ql/pricingengines/vanilla/mceuropeanhestonengine.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual360.hpp>

#include "bench/pricing/quantlib_value.hpp"

namespace warpdice::quantlib {
namespace {

namespace ql = QuantLib;

ql::Date today() {
  const ql::Date date(2, ql::January, 2024);
  ql::Settings::instance().evaluationDate() = date;
  return date;
}

auto process_of(const Call& call) {
  const auto curve = [](double rate) {
    return ql::Handle<ql::YieldTermStructure>(ql::ext::make_shared<ql::FlatForward>(today(), rate, ql::Actual360()));
  };
  return ql::ext::make_shared<ql::BlackScholesMertonProcess>(
      ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(call.spot)), curve(call.dividend), curve(call.rate),
      ql::Handle<ql::BlackVolTermStructure>(
          ql::ext::make_shared<ql::BlackConstantVol>(today(), ql::NullCalendar(), call.volatility, ql::Actual360())));
}

auto payoff_of(const Call& call) { return ql::ext::make_shared<ql::PlainVanillaPayoff>(ql::Option::Call, call.strike); }

auto exercise_of(const Call& call) {
  return ql::ext::make_shared<ql::EuropeanExercise>(today() + call.dates * call.days_apart);
}

auto asian_of(const Call& call, ql::Average::Type average) {
  std::vector<ql::Date> fixings;
  for (int date = 1; date <= call.dates; ++date) {
    fixings.push_back(today() + date * call.days_apart);
  }
  return ql::DiscreteAveragingAsianOption(average, average == ql::Average::Geometric ? 1 : 0, 0, fixings,
                                          payoff_of(call), exercise_of(call));
}

}  // namespace

double european(const Call& call) {
  return value_by(ql::VanillaOption(payoff_of(call), exercise_of(call)),
                  ql::ext::make_shared<ql::AnalyticEuropeanEngine>(process_of(call)));
}

double geometric_asian(const Call& call) {
  return value_by(asian_of(call, ql::Average::Geometric),
                  ql::ext::make_shared<ql::AnalyticDiscreteGeometricAveragePriceAsianEngine>(process_of(call)));
}

double down_and_out(const Call& call, double barrier) {
  return value_by(ql::BarrierOption(ql::Barrier::DownOut, barrier, 0, payoff_of(call), exercise_of(call)),
                  ql::ext::make_shared<ql::AnalyticBarrierEngine>(process_of(call)));
}

double arithmetic_asian_by_sobol(const Call& call, std::size_t paths) {
  return value_by(asian_of(call, ql::Average::Arithmetic),
                  ql::MakeMCDiscreteArithmeticAPEngine<ql::LowDiscrepancy>(process_of(call))
                      .withBrownianBridge()
                      .withSamples(paths));
}

Estimate arithmetic_asian(const Call& call, std::size_t paths, bool has_control) {
  auto option = asian_of(call, ql::Average::Arithmetic);
  option.setPricingEngine(ql::MakeMCDiscreteArithmeticAPEngine<ql::PseudoRandom>(process_of(call))
                              .withBrownianBridge(false)
                              .withControlVariate(has_control)
                              .withSamples(paths)
                              .withSeed(1));
  return {option.NPV(), option.errorEstimate()};
}

double rainbow(const Call& call, double other_volatility, double correlation, bool is_on_worst) {
  Call other = call;
  other.volatility = other_volatility;
  ql::ext::shared_ptr<ql::BasketPayoff> payoff = ql::ext::make_shared<ql::MaxBasketPayoff>(payoff_of(call));
  if (is_on_worst) {
    payoff = ql::ext::make_shared<ql::MinBasketPayoff>(payoff_of(call));
  }
  return value_by(ql::BasketOption(payoff, exercise_of(call)),
                  ql::ext::make_shared<ql::StulzEngine>(process_of(call), process_of(other), correlation));
}

Estimate bermudan_put(const Call& terms, std::size_t paths) {
  ql::VanillaOption option(ql::ext::make_shared<ql::PlainVanillaPayoff>(ql::Option::Put, terms.strike),
                           ql::ext::make_shared<ql::AmericanExercise>(today(), exercise_of(terms)->lastDate()));
  option.setPricingEngine(ql::MakeMCAmericanEngine<ql::PseudoRandom>(process_of(terms))
                              .withSteps(static_cast<std::size_t>(terms.dates))
                              .withSamples(paths)
                              .withSeed(1));
  return {option.NPV(), option.errorEstimate()};
}

Estimate heston_call(const Call& call, double kappa, double xi, double rho, std::size_t paths) {
  const auto plain = process_of(call);
  const double variance = call.volatility * call.volatility;
  const auto process = ql::ext::make_shared<ql::HestonProcess>(plain->riskFreeRate(), plain->dividendYield(),
                                                               plain->stateVariable(), variance, kappa, variance, xi,
                                                               rho, ql::HestonProcess::QuadraticExponential);
  ql::VanillaOption option(payoff_of(call), exercise_of(call));
  option.setPricingEngine(ql::MakeMCEuropeanHestonEngine<ql::PseudoRandom>(process)
                              .withSteps(static_cast<std::size_t>(call.dates))
                              .withSamples(paths)
                              .withSeed(1));
  return {option.NPV(), option.errorEstimate()};
}

}  // namespace warpdice::quantlib
