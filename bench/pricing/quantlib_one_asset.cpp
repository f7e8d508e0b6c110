#include "bench/pricing/quantlib_one_asset.hpp"

#include <ql/exercise.hpp>
#include <ql/instruments/barrieroption.hpp>
#include <ql/instruments/dividendvanillaoption.hpp>
#include <ql/instruments/vanillaoption.hpp>
#include <ql/models/equity/hestonmodel.hpp>
#include <ql/pricingengines/barrier/analyticbarrierengine.hpp>
#include <ql/pricingengines/vanilla/analytichestonengine.hpp>
#include <ql/pricingengines/vanilla/fdblackscholesvanillaengine.hpp>
#include <ql/pricingengines/vanilla/fdhestonvanillaengine.hpp>
#include <ql/pricingengines/vanilla/qdfpamericanengine.hpp>
#include <ql/quotes/simplequote.hpp>
#include <ql/termstructures/volatility/equityfx/blackconstantvol.hpp>
#include <ql/termstructures/yield/flatforward.hpp>
#include <ql/time/calendars/nullcalendar.hpp>
#include <ql/time/daycounters/actual360.hpp>

#include "bench/pricing/quantlib_value.hpp"

namespace warpdice::quantlib {
namespace {

namespace ql = QuantLib;

/// A Vanilla in QuantLib's types.
struct Parts {
  explicit Parts(const Vanilla& given) : option(given) { ql::Settings::instance().evaluationDate() = today; }

  [[nodiscard]] auto curve(double rate) const {
    return ql::Handle<ql::YieldTermStructure>(ql::ext::make_shared<ql::FlatForward>(today, rate, ql::Actual360()));
  }

  [[nodiscard]] auto spot() const { return ql::Handle<ql::Quote>(ql::ext::make_shared<ql::SimpleQuote>(option.spot)); }

  [[nodiscard]] auto process() const {
    return ql::ext::make_shared<ql::BlackScholesMertonProcess>(
        spot(), curve(option.dividend), curve(option.rate),
        ql::Handle<ql::BlackVolTermStructure>(
            ql::ext::make_shared<ql::BlackConstantVol>(today, ql::NullCalendar(), option.volatility, ql::Actual360())));
  }

  [[nodiscard]] auto heston(const Variance& model) const {
    return ql::ext::make_shared<ql::HestonModel>(ql::ext::make_shared<ql::HestonProcess>(
        curve(option.rate), curve(option.dividend), spot(), model.v0, model.kappa, model.theta, model.xi, model.rho));
  }

  [[nodiscard]] auto payoff() const {
    return ql::ext::make_shared<ql::PlainVanillaPayoff>(option.is_call ? ql::Option::Call : ql::Option::Put,
                                                        option.strike);
  }

  [[nodiscard]] auto american() const { return ql::ext::make_shared<ql::AmericanExercise>(today, today + option.days); }
  [[nodiscard]] auto european() const { return ql::ext::make_shared<ql::EuropeanExercise>(today + option.days); }

  Vanilla option;
  ql::Date today{2, ql::January, 2024};
};

}  // namespace

double american_by_integral(const Vanilla& option) {
  const Parts parts(option);
  return value_by(
      ql::VanillaOption(parts.payoff(), parts.american()),
      ql::ext::make_shared<ql::QdFpAmericanEngine>(parts.process(), ql::QdFpAmericanEngine::highPrecisionScheme()));
}

double american_by_differences(const Vanilla& option, std::size_t steps, std::size_t nodes,
                               const std::vector<Payment>& dividends) {
  const Parts parts(option);
  std::vector<ql::Date> dates;
  std::vector<double> amounts;
  for (const Payment& payment : dividends) {
    dates.push_back(parts.today + payment.day);
    amounts.push_back(payment.amount);
  }
  return value_by(ql::DividendVanillaOption(parts.payoff(), parts.american(), dates, amounts),
                  ql::ext::make_shared<ql::FdBlackScholesVanillaEngine>(parts.process(), steps, nodes));
}

double american_in_heston(const Vanilla& option, const Variance& model, std::size_t steps, std::size_t nodes) {
  const Parts parts(option);
  return value_by(ql::VanillaOption(parts.payoff(), parts.american()),
                  ql::ext::make_shared<ql::FdHestonVanillaEngine>(parts.heston(model), steps, nodes, nodes / 2));
}

double european_in_heston(const Vanilla& option, const Variance& model) {
  const Parts parts(option);
  return value_by(ql::VanillaOption(parts.payoff(), parts.european()),
                  ql::ext::make_shared<ql::AnalyticHestonEngine>(parts.heston(model), 1e-10, 1000000));
}

double with_barrier(const Vanilla& option, double level, bool knocks_in) {
  const Parts parts(option);
  const ql::Barrier::Type down = knocks_in ? ql::Barrier::DownIn : ql::Barrier::DownOut;
  const ql::Barrier::Type up = knocks_in ? ql::Barrier::UpIn : ql::Barrier::UpOut;
  return value_by(ql::BarrierOption(level < option.spot ? down : up, level, 0, parts.payoff(), parts.european()),
                  ql::ext::make_shared<ql::AnalyticBarrierEngine>(parts.process()));
}

}  // namespace warpdice::quantlib
