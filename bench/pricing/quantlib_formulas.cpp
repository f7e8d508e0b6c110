#include "bench/pricing/quantlib_formulas.hpp"

#include <ql/exercise.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/math/optimization/levenbergmarquardt.hpp>
#include <ql/models/equity/hestonmodelhelper.hpp>
#include <ql/pricingengines/vanilla/analyticeuropeanengine.hpp>
#include <ql/pricingengines/vanilla/analytichestonengine.hpp>
#include <ql/termstructures/volatility/equityfx/andreasenhugevolatilityinterpl.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual360.hpp>

namespace warpdice::quantlib {
namespace formulas {
namespace {

namespace ql = QuantLib;

struct Handles {
  explicit Handles(const Asset& asset)
      : spot(ql::ext::make_shared<ql::SimpleQuote>(asset.spot)),
        rate(ql::ext::make_shared<ql::FlatForward>(today, asset.rate, ql::Actual360())),
        dividend(ql::ext::make_shared<ql::FlatForward>(today, asset.dividend, ql::Actual360())) {
    ql::Settings::instance().evaluationDate() = today;
  }

  [[nodiscard]] auto option(ql::Option::Type right, int days, double strike) const {
    return ql::ext::make_shared<ql::VanillaOption>(ql::ext::make_shared<ql::PlainVanillaPayoff>(right, strike),
                                                   ql::ext::make_shared<ql::EuropeanExercise>(today + days));
  }

  [[nodiscard]] auto heston(const HestonParameters& model) const {
    const auto [v0, kappa, theta, xi, rho] = model;
    return ql::ext::make_shared<ql::HestonModel>(
        ql::ext::make_shared<ql::HestonProcess>(rate, dividend, spot, v0, kappa, theta, xi, rho));
  }

  [[nodiscard]] std::function<double()> call(int days, double strike,
                                             const ql::ext::shared_ptr<ql::PricingEngine>& engine) const {
    const auto instrument = option(ql::Option::Call, days, strike);
    instrument->setPricingEngine(engine);
    return [instrument] {
      instrument->recalculate();
      return instrument->NPV();
    };
  }

  ql::Date today{2, ql::January, 2024};
  ql::Handle<ql::Quote> spot;
  ql::Handle<ql::YieldTermStructure> rate, dividend;
};

}  // namespace
}  // namespace formulas

std::function<double()> black_scholes_call(const Asset& asset, double volatility, int days, double strike) {
  namespace ql = QuantLib;
  const formulas::Handles market(asset);
  const ql::Handle<ql::BlackVolTermStructure> flat(
      ql::ext::make_shared<ql::BlackConstantVol>(market.today, ql::NullCalendar(), volatility, ql::Actual360()));
  const auto process = ql::ext::make_shared<ql::BlackScholesMertonProcess>(market.spot, market.dividend, market.rate, flat);
  return market.call(days, strike, ql::ext::make_shared<ql::AnalyticEuropeanEngine>(process));
}

std::function<double()> heston_call(const Asset& asset, const HestonParameters& model, int days, double strike) {
  const formulas::Handles market(asset);
  return market.call(days, strike, QuantLib::ext::make_shared<QuantLib::AnalyticHestonEngine>(market.heston(model)));
}

double calibrate_surface(const Asset& asset, const std::vector<VolatilityQuote>& quotes) {
  namespace ql = QuantLib;
  using Interpolation = ql::AndreasenHugeVolatilityInterpl;
  const formulas::Handles market(asset);
  Interpolation::CalibrationSet options;
  for (const auto& [days, strike, volatility] : quotes) {
    options.emplace_back(market.option(strike < asset.spot ? ql::Option::Put : ql::Option::Call, days, strike),
                         ql::ext::make_shared<ql::SimpleQuote>(volatility));
  }
  const Interpolation surface(options, market.spot, market.rate, market.dividend, Interpolation::CubicSpline,
                              Interpolation::Call, 500);
  const auto [least, most, mean] = surface.calibrationError();
  return most;
}

HestonParameters calibrate_heston(const Asset& asset, const std::vector<VolatilityQuote>& quotes,
                                  const HestonParameters& start) {
  namespace ql = QuantLib;
  const formulas::Handles market(asset);
  const auto model = market.heston(start);
  const auto engine = ql::ext::make_shared<ql::AnalyticHestonEngine>(model);
  std::vector<ql::ext::shared_ptr<ql::CalibrationHelper>> helpers;
  for (const auto& [days, strike, volatility] : quotes) {
    const auto helper = ql::ext::make_shared<ql::HestonModelHelper>(
        ql::Period(days, ql::Days), ql::NullCalendar(), market.spot, strike,
        ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(volatility)), market.rate, market.dividend);
    helper->setPricingEngine(engine);
    helpers.push_back(helper);
  }
  ql::LevenbergMarquardt method;
  model->calibrate(helpers, method, ql::EndCriteria(500, 50, 1e-8, 1e-8, 1e-8));
  return {model->v0(), model->kappa(), model->theta(), model->sigma(), model->rho()};
}

}  // namespace warpdice::quantlib
