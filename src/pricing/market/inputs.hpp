// The numbers of a market in one list, so that every method reports its Greeks alike.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// With more assets, there are too many correlations to differentiate by, and they are no inputs.
inline constexpr std::size_t kMaxAssetsForCorrelations = 128;

/// Gives each number of a checked market its place. The market must outlive it.
class Inputs {
 public:
  explicit Inputs(const Market& market);

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] static std::size_t spot(std::size_t asset) { return asset; }
  /// The asset's volatility, or its Heston parameters in the order of their type, or the nodes of its surface.
  [[nodiscard]] std::size_t model(std::size_t asset, std::size_t part = 0) const { return models_[asset] + part; }
  /// A constant rate or yield is a curve of one node, even where the market leaves it out.
  [[nodiscard]] std::size_t rate(std::size_t node) const { return models_.back() + node; }
  [[nodiscard]] std::size_t yield(std::size_t asset, std::size_t node) const { return yields_[asset] + node; }
  [[nodiscard]] std::size_t cash(std::size_t asset, std::size_t number) const { return cash_[asset] + number; }
  /// For a column before the row. It stands for both entries of the symmetric matrix.
  [[nodiscard]] std::size_t correlation(std::size_t row, std::size_t column) const {
    return cash_.back() + row * (row - 1) / 2 + column;
  }
  [[nodiscard]] bool has_correlations() const { return size_ > cash_.back(); }

  /// As a job has it.
  [[nodiscard]] std::string name_of(std::size_t place) const;

  /// The market with `change` added to one input. It is not checked again.
  [[nodiscard]] Market changed(std::size_t place, double change) const;

  /// A derivative by each input. NaN stands for one that the method does not have.
  using Gradient = std::vector<double>;

  /// Sets the deltas, vegas, rho and sensitivities. The gradients are several estimates of the same thing, such as
  /// those of replicas or of a fine and a coarse grid. Each Greek is estimate_of(its values in them).
  void report(std::span<const Gradient> gradients, const std::function<Estimate(std::span<const double>)>& estimate_of,
              Valuation& valuation) const;

 private:
  const Market& market_;
  /// Where each asset's inputs of a kind start, and then where the last ends.
  std::vector<std::size_t> models_, yields_, cash_;
  std::size_t size_ = 0;
};

}  // namespace warpdice::pricing
