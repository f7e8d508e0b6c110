#include "pricing/market/validation.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "random/tables/cholesky.hpp"
#include "random/tables/mending.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

random::Cholesky checked_correlations(const std::vector<double>& given, std::size_t assets) {
  if (given.size() != assets * assets) {
    fail("price: correlations must have {0} rows of {0} for the {0} spots, got {1} numbers", assets, given.size());
  }
  random::Cholesky matrix(assets);
  for (std::size_t row = 0; row < assets; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      const double below = given[row * assets + column];
      const double above = given[column * assets + row];
      if (!(row == column ? std::abs(below - 1) <= random::kCorrelationTolerance : std::abs(below) <= 1)) {
        const bool is_percent = std::abs(below) > 2 && std::abs(below) <= 100;
        fail("price: correlations[{}][{}] must be {}, got {}{}", row, column, row == column ? "1" : "from -1 to 1",
             below, is_percent ? fmt::format("; for {}% write {}", below, below / 100) : "");
      }
      if (!(std::abs(below - above) <= random::kCorrelationTolerance)) {
        fail("price: correlations must be symmetric, got {} in correlations[{}][{}] and {} opposite", below, row,
             column, above);
      }
      matrix.at(column, row) = row == column ? 1 : below;
    }
  }
  return matrix;
}

void check_rising(std::string_view field, std::span<const double> values, Sign sign) {
  check_numbers(field, values, sign);
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] <= values[k - 1]) {
      fail("price: {0} must rise, got {0}[{1}] = {2} after {3}", field, k, values[k], values[k - 1]);
    }
  }
}

/// Calls check(field, entry) for each asset's entry, if there are any.
template <class Entry, class Check>
void check_each(std::string_view field, const std::vector<Entry>& entries, std::size_t assets, const Check& check) {
  if (!entries.empty() && entries.size() != assets) {
    fail("price: {} must have an entry for each of the {} spots, got {}", field, assets, entries.size());
  }
  for (std::size_t asset = 0; asset < entries.size(); ++asset) {
    check(assets == 1 ? std::string(field) : fmt::format("{}[{}]", field, asset), entries[asset]);
  }
}

void check_by_time(const std::string& field, std::span<const double> values, std::size_t times, Sign sign) {
  if (values.size() != times) {
    fail("price: {} must have a number for each of the {} times, got {}", field, times, values.size());
  }
  check_numbers(field, values, sign);
}

void check_curve(const std::string& field, const Curve& curve) {
  check_count("the number of " + field + ".times", curve.times.size(), 1, kMaxNodes);
  check_rising(field + ".times", curve.times, Sign::not_negative);
  check_by_time(field + ".rates", curve.rates, curve.times.size(), Sign::any);
}

void check_cash(const std::string& field, const CashDividends& cash) {
  check_count("the number of " + field + ".times", cash.times.size(), 0, kMaxNodes);
  if (!cash.times.empty() && cash.times[0] <= 0) {
    fail("price: {}.times[0] must be after today, got {}; leave out a dividend that the spot no longer includes", field,
         cash.times[0]);
  }
  check_rising(field + ".times", cash.times, Sign::positive);
  check_by_time(field + ".amounts", cash.amounts, cash.times.size(), Sign::not_negative);
}

void check_heston(const std::string& field, const Heston& model) {
  check_number(field + ".v0", model.v0, Sign::not_negative);
  check_number(field + ".kappa", model.kappa, Sign::not_negative);
  check_number(field + ".theta", model.theta, Sign::not_negative);
  check_number(field + ".xi", model.xi, Sign::not_negative);
  if (std::isnan(model.rho) || std::abs(model.rho) > 1) {
    fail("price: {}.rho must be from -1 to 1, got {}", field, model.rho);
  }
}

void check_surface(const std::string& field, const Surface& surface) {
  const std::size_t nodes = surface.times.size() * surface.levels.size();
  check_count("the number of " + field + ".times times that of its levels", nodes, 1, kMaxNodes);
  check_rising(field + ".times", surface.times, Sign::positive);
  check_rising(field + ".levels", surface.levels, Sign::positive);
  if (surface.volatilities.size() != nodes) {
    fail("price: {}.volatilities must have {} rows of {}, for its times and its levels, got {} numbers", field,
         surface.times.size(), surface.levels.size(), surface.volatilities.size());
  }
  check_numbers(field + ".volatilities", surface.volatilities, Sign::not_negative);
}

}  // namespace

void check_shape(std::size_t assets, std::size_t dates) {
  check_count("the number of spots", assets, 1, kMaxAssets);
  check_count("the number of dates", dates, 1, kMaxDates);
  check_count("the number of spots times that of dates", assets * dates, 1, kMaxDims);
}

void check_market(const Market& market) {
  const std::size_t assets = market.spots.size();
  check_shape(assets, 1);
  check_numbers("spots", market.spots, Sign::positive);
  if (market.heston.empty() && market.surfaces.empty()) {
    check_per_asset("volatilities", market.volatilities, assets, Sign::not_negative);
  } else if (!market.volatilities.empty() || (!market.heston.empty() && !market.surfaces.empty())) {
    fail("price: only one of volatilities, heston and surface may be given");
  }
  check_each("heston", market.heston, assets, check_heston);
  check_each("surface", market.surfaces, assets, check_surface);
  if ((market.rate_curve && market.rate != 0) || (!market.dividend_curves.empty() && !market.dividends.empty())) {
    fail("price: rate_curve and dividend_curves take the places of rate and dividends, so those must be left out");
  }
  check_number("rate", market.rate);
  if (market.rate_curve) {
    check_curve("rate", *market.rate_curve);
  }
  if (!market.dividends.empty()) {
    check_per_asset("dividends", market.dividends, assets, Sign::any);
  }
  check_each("dividends", market.dividend_curves, assets, check_curve);
  check_each("cash_dividends", market.cash_dividends, assets, check_cash);
  if (!market.correlations.empty()) {
    correlation_factor(market);
  }
}

void check_dates(std::span<const double> dates, std::size_t assets) {
  check_shape(assets, dates.size());
  check_rising("dates", dates, Sign::not_negative);
}

std::vector<double> correlation_factor(const Market& market) {
  const std::size_t assets = market.spots.size();
  std::vector<double> factor(assets * assets);
  if (market.correlations.empty()) {
    for (std::size_t asset = 0; asset < assets; ++asset) {
      factor[asset * assets + asset] = 1;
    }
    return factor;
  }
  random::Cholesky cholesky = checked_correlations(market.correlations, assets);
  if (const std::optional<std::uint32_t> bad_row = cholesky.factor()) {
    fail("price: correlations must be positive semi-definite, and row {} shows that it is not", *bad_row);
  }
  for (std::size_t row = 0; row < assets; ++row) {
    std::ranges::copy(cholesky.lower(row), &factor[cholesky.order()[row] * assets]);
  }
  return factor;
}

}  // namespace warpdice::pricing
