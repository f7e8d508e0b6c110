#include "pricing/monte_carlo/tilt.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "runtime/interrupt.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

/// Adds the correlations times `row` to `sums`. It goes through the factor, so that it agrees with the paths even
/// where the given matrix was a little indefinite.
void add_correlated(const Model& model, std::span<const double> row, std::vector<double>& sums) {
  if (std::ranges::all_of(row, [](double coefficient) { return coefficient == 0; })) {
    return;
  }
  const std::size_t assets = model.assets();
  std::vector<double> of_normals(assets);
  for (std::size_t asset = 0; asset < assets; ++asset) {
    for (std::size_t k = 0; row[asset] != 0 && k < assets; ++k) {
      of_normals[k] += row[asset] * model.factor[asset * assets + k];
    }
  }
  for (std::size_t asset = 0; asset < assets; ++asset) {
    sums[asset] += std::inner_product(of_normals.begin(), of_normals.end(), &model.factor[asset * assets], 0.0);
  }
  runtime::allow_interrupt();
}

}  // namespace

Tilt tilt_of(const Model& model, std::vector<double> coefficients) {
  const std::size_t assets = model.assets();
  std::vector<double> shifts(model.dims());
  // The motions of two dates share their steps up to the earlier one, so a step's drift comes from all later dates.
  std::vector<double> drifts(assets);
  for (std::size_t date = model.dates(); date-- > 0;) {
    add_correlated(model, std::span(coefficients).subspan(date * assets, assets), drifts);
    for (std::size_t asset = 0; asset < assets; ++asset) {
      shifts[date * assets + asset] = drifts[asset] * (model.times[date + 1] - model.times[date]);
    }
  }
  for (std::size_t cell = assets; cell < shifts.size(); ++cell) {
    shifts[cell] += shifts[cell - assets];
  }
  return {std::move(coefficients), std::move(shifts)};
}

double inner_product(const Tilt& a, const Tilt& b) {
  return std::inner_product(a.coefficients.begin(), a.coefficients.end(), b.shifts.begin(), 0.0);
}

double length_of(const Tilt& tilt) { return std::sqrt(std::max(inner_product(tilt, tilt), 0.0)); }

bool can_mix(const Model& model, std::size_t tilts, std::uint32_t replicas) {
  const std::size_t strata = std::bit_ceil(tilts + 1);
  return strata <= 2048 && strata * replicas <= std::size_t{1} << 17 && tilts * model.dims() <= std::size_t{1} << 22;
}

Mixture mixture_of(const Model& model, std::vector<Tilt> tilts) {
  if (tilts.empty()) {
    return {};
  }
  tilts.insert(tilts.begin(), {std::vector<double>(model.dims()), std::vector<double>(model.dims())});
  const auto count = static_cast<std::uint32_t>(tilts.size());
  Mixture mixture{.tilts = count, .strata = std::bit_ceil(count), .term_ends = {0}};

  // The kernels evaluate each density on motions without their shift, so the offsets hold the shift's part.
  mixture.offsets.resize(std::size_t{count} * count);
  for (std::uint32_t date = 0; date < model.dates(); ++date) {
    for (std::uint32_t tilt = 0; tilt < count; ++tilt) {
      for (std::uint32_t asset = 0; asset < model.assets(); ++asset) {
        const std::size_t cell = date * model.assets() + asset;
        if (const double coefficient = tilts[tilt].coefficients[cell]; coefficient != 0) {
          mixture.terms.push_back({tilt, asset, coefficient});
          for (std::size_t sampled = 0; sampled < count; ++sampled) {
            mixture.offsets[sampled * count + tilt] += coefficient * tilts[sampled].shifts[cell];
          }
        }
      }
      runtime::allow_interrupt();
    }
    mixture.term_ends.push_back(static_cast<std::uint32_t>(mixture.terms.size()));
  }
  for (std::uint32_t tilt = 0; tilt < count; ++tilt) {
    // Stratum s samples the tilt s % count, so the first few tilts get two strata.
    const double share = (tilt + count < mixture.strata ? 2.0 : 1.0) / mixture.strata;
    const double constant = kernel::log(share) - mixture.offsets[std::size_t{tilt} * count + tilt] / 2;
    for (std::size_t sampled = 0; sampled < count; ++sampled) {
      mixture.offsets[sampled * count + tilt] += constant;
    }
    mixture.coefficients.push_back(std::move(tilts[tilt].coefficients));
    mixture.shifts.push_back(std::move(tilts[tilt].shifts));
  }
  return mixture;
}

Mixture mixture_like(const Mixture& other, const Model& model) {
  std::vector<Tilt> tilts;
  for (std::size_t tilt = 1; tilt < other.tilts; ++tilt) {
    tilts.push_back(tilt_of(model, other.coefficients[tilt]));
  }
  return mixture_of(model, std::move(tilts));
}

}  // namespace warpdice::pricing
