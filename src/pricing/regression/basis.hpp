// The polynomials that estimate the value of not exercising.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpdice::pricing::regression {

inline constexpr std::uint32_t kMaxMainFeatures = 6, kMaxMinorFeatures = 8;
inline constexpr std::uint32_t kMaxTerms = 42;

/// In products, a standardised feature counts as at most this large, so that a few far paths cannot bend the fit.
inline constexpr double kBound = 3;

/// The amount on a training path whose holder cannot exercise, or would never want to. Other paths are open.
inline constexpr double kClosed = -1e300;

/// The product of two earlier terms.
struct Term {
  std::uint8_t left, right;
};

/// Its terms are 1, each feature less its mean and over its deviation, and then the products.
struct Basis {
  std::uint32_t main_features = 0, features = 0;
  std::vector<Term> products = {};

  [[nodiscard]] std::uint32_t terms() const { return 1 + features + static_cast<std::uint32_t>(products.size()); }
  /// A rule for one opportunity has a scale and an offset for each feature, and then a coefficient for each term.
  [[nodiscard]] std::size_t policy_size() const { return 2 * features + terms(); }
};

Basis basis_for(std::uint32_t main_features, std::uint32_t minor_features);

}  // namespace warpdice::pricing::regression
