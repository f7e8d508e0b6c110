// The public functions for Black's formula, which check their arguments.
#include <algorithm>
#include <limits>

#include "pricing/formulas/black.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/pricing.hpp"
#include "warpdice/pricing/black.hpp"

namespace warpdice::pricing {
namespace formulas {
namespace {

/// Checks the arrays of one call.
struct ArrayChecks {
  std::string_view function;
  std::size_t count;
  /// In an array NaN is a gap, which passes through to the result.
  bool allows_nan;

  void size(std::string_view name, std::size_t given) const {
    if (given != 1 && given != count) {
      fail("{}: {} must have 1 element or {}, as the result has, got {}", function, name, count, given);
    }
  }

  void numbers(std::string_view name, std::span<const double> values, bool allows_zero) const {
    size(name, values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double value = values[k];
      if (allows_nan && std::isnan(value)) {
        continue;
      }
      if (!std::isfinite(value) || value < 0 || (value == 0 && !allows_zero)) {
        const std::string_view demand = allows_zero ? "not be negative" : "be positive";
        fail("{}: {} must {}, got {}{}", function, name, std::isfinite(value) ? demand : "be finite", value,
             values.size() > 1 ? fmt::format(" in element {}", k) : "");
      }
    }
  }

  void options(const BlackOptions& given) const {
    size("right", given.rights.size());
    if (std::ranges::any_of(given.rights, [](Right right) { return right > Right::put; })) {
      fail("{}: right must be call or put", function);
    }
    numbers("forward", given.forwards, false);
    numbers("strike", given.strikes, true);
    numbers("maturity", given.maturities, true);
    if (!given.discounts.empty()) {
      numbers("discount", given.discounts, false);
    }
  }
};

template <class Value>
Value element(std::span<const Value> values, std::size_t k) {
  return values[values.size() == 1 ? 0 : k];
}

struct BlackOption {
  BlackOption(const BlackOptions& options, std::size_t k)
      : forward(element(options.forwards, k)),
        strike(element(options.strikes, k)),
        root_of_maturity(std::sqrt(element(options.maturities, k))),
        discount(options.discounts.empty() ? 1 : element(options.discounts, k)),
        intrinsic(std::max(sign_of(element(options.rights, k)) * (forward - strike), 0.0)) {}

  [[nodiscard]] bool has_gap() const { return std::isnan(forward + strike + root_of_maturity + discount); }

  double forward, strike, root_of_maturity, discount, intrinsic;
};

constexpr double kNoBlackResult = std::numeric_limits<double>::quiet_NaN();

void write_prices(const BlackOptions& options, std::span<const double> volatilities, std::span<double> prices,
                  bool allows_nan) {
  const ArrayChecks check{"black_price", prices.size(), allows_nan};
  check.options(options);
  check.numbers("volatility", volatilities, true);
  for (std::size_t k = 0; k < prices.size(); ++k) {
    runtime::allow_interrupt_at(k);
    const BlackOption option(options, k);
    const double deviation = element(volatilities, k) * option.root_of_maturity;
    prices[k] = option.has_gap() || std::isnan(deviation)
                    ? kNoBlackResult
                    : option.discount * (option.intrinsic + time_value(option.forward, option.strike, deviation));
  }
}

void write_volatilities(const BlackOptions& options, std::span<const double> prices, std::span<double> volatilities,
                        bool allows_nan) {
  const ArrayChecks check{"implied_volatility", volatilities.size(), allows_nan};
  check.options(options);
  check.size("price", prices.size());
  for (std::size_t k = 0; k < volatilities.size(); ++k) {
    runtime::allow_interrupt_at(k);
    const BlackOption option(options, k);
    const double value = (element(prices, k) - option.discount * option.intrinsic) / option.discount;
    volatilities[k] = !option.has_gap() && option.root_of_maturity > 0
                          ? implied_deviation(option.forward, option.strike, value) / option.root_of_maturity
                          : kNoBlackResult;
  }
}

}  // namespace
}  // namespace formulas

void black_price(const BlackOptions& options, std::span<const double> volatilities, std::span<double> prices) {
  formulas::write_prices(options, volatilities, prices, true);
}

void implied_volatility(const BlackOptions& options, std::span<const double> prices, std::span<double> volatilities) {
  formulas::write_volatilities(options, prices, volatilities, true);
}

double black_price(Right right, double forward, double strike, double maturity, double volatility) {
  double price = 0;
  formulas::write_prices({{&right, 1}, {&forward, 1}, {&strike, 1}, {&maturity, 1}}, {&volatility, 1}, {&price, 1},
                         false);
  return price;
}

double implied_volatility(Right right, double forward, double strike, double maturity, double price) {
  double volatility = 0;
  formulas::write_volatilities({{&right, 1}, {&forward, 1}, {&strike, 1}, {&maturity, 1}}, {&price, 1},
                               {&volatility, 1}, false);
  return volatility;
}

}  // namespace warpdice::pricing
