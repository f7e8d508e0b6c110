#include "pricing/monte_carlo/model.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "random/tables/cholesky.hpp"
#include "random/tables/mending.hpp"
#include "runtime/fail.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

void check_market(const Market& market, std::span<const double> dates) {
  const std::size_t assets = market.spots.size();
  check_shape(assets, dates.size());
  check_numbers("spots", market.spots, Sign::positive);
  check_per_asset("volatilities", market.volatilities, assets, Sign::not_negative);
  if (!market.dividends.empty()) {
    check_per_asset("dividends", market.dividends, assets, Sign::any);
  }
  check_number("rate", market.rate);
  check_numbers("dates", dates, Sign::not_negative);
  for (std::size_t k = 1; k < dates.size(); ++k) {
    if (dates[k] <= dates[k - 1]) {
      fail("price: dates must rise, got dates[{}] = {} after {}", k, dates[k], dates[k - 1]);
    }
  }
}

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

std::vector<double> factor_of(const Market& market) {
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

/// The last date first, and then ever finer midpoints, so that Sobol's best dimensions carry most of the variance
/// (Moskowitz and Caflisch 1996).
std::vector<BridgeStep> bridge_over(const std::vector<double>& times) {
  const auto last = static_cast<std::uint32_t>(times.size() - 1);
  std::vector<BridgeStep> steps{{last, 0, 0, std::sqrt(times[last]), 0, 0}};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> gaps{{0, last}};
  for (std::size_t k = 0; k < gaps.size(); ++k) {
    const auto [left, right] = gaps[k];
    if (const std::uint32_t middle = (left + right) / 2; middle != left) {
      const double before = times[middle] - times[left];
      const double after = times[right] - times[middle];
      const double gap = times[right] - times[left];
      steps.push_back({middle, left, right, std::sqrt(before * (after / gap)), after / gap, before / gap});
      gaps.emplace_back(left, middle);
      gaps.emplace_back(middle, right);
    }
  }
  return steps;
}

std::vector<BridgeStep> walk_over(const std::vector<double>& times) {
  std::vector<BridgeStep> steps;
  for (std::uint32_t date = 1; date < times.size(); ++date) {
    steps.push_back({date, date - 1, 0, std::sqrt(times[date] - times[date - 1]), 1, 0});
  }
  return steps;
}

}  // namespace

double Model::total_volatility() const {
  return std::ranges::max(std::span(volatilities).first(assets())) * std::sqrt(times.back());
}

void check_shape(std::size_t assets, std::size_t dates) {
  check_count("the number of spots", assets, 1, kMaxAssets);
  check_count("the number of dates", dates, 1, kMaxDates);
  check_count("the number of spots times that of dates", assets * dates, 1, kMaxDims);
}

Model model_of(const Market& market, std::span<const double> dates, Points points) {
  check_market(market, dates);
  Model model;
  model.has_constant_volatilities = true;
  model.spots = market.spots;
  model.times.resize(dates.size() + 1);
  std::ranges::copy(dates, model.times.begin() + 1);
  for (const double time : model.times) {
    model.discounts.push_back(kernel::exp(-market.rate * time));
  }
  model.factor = factor_of(market);
  model.bridge = points == Points::sobol ? bridge_over(model.times) : walk_over(model.times);
  model.volatilities.resize(model.dims());
  model.drifts.resize(model.dims());
  for (std::size_t asset = 0; asset < model.assets(); ++asset) {
    set_volatility(model, market, asset, market.volatilities[asset]);
  }
  return model;
}

std::vector<double> drifts_from_today(const Model& model) {
  std::vector<double> drifts = model.drifts;
  for (std::size_t cell = model.assets(); cell < drifts.size(); ++cell) {
    drifts[cell] += drifts[cell - model.assets()];
  }
  return drifts;
}

void set_volatility(Model& model, const Market& market, std::size_t asset, double volatility) {
  const double growth =
      market.rate - (market.dividends.empty() ? 0 : market.dividends[asset]) - volatility * volatility / 2;
  for (std::size_t date = 0; date < model.dates(); ++date) {
    model.volatilities[date * model.assets() + asset] = volatility;
    model.drifts[date * model.assets() + asset] = growth * (model.times[date + 1] - model.times[date]);
  }
}

}  // namespace warpdice::pricing
