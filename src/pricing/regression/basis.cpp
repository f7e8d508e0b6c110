#include "pricing/regression/basis.hpp"

#include <array>

namespace warpdice::pricing::regression {

Basis basis_for(std::uint32_t main_features, std::uint32_t minor_features) {
  // For each number of features and each degree from 2 up, how many of the first features take part.
  constexpr std::array<std::array<std::uint8_t, 5>, kMaxMainFeatures + 1> kWidths{
      {{}, {1, 1, 1, 1}, {2, 2, 2, 2, 1}, {3, 3, 1}, {4, 2, 1}, {5, 2, 1}, {6, 2, 1}}};
  Basis basis{main_features, main_features + minor_features};
  // The terms of the last degree, each with its last feature.
  std::vector<Term> last;
  for (std::uint8_t feature = 1; feature <= static_cast<std::uint8_t>(main_features); ++feature) {
    last.push_back({feature, feature});
  }
  for (const std::uint8_t width : kWidths.at(main_features)) {
    std::vector<Term> next;
    for (const auto [term, from] : last) {
      for (std::uint8_t feature = from; feature <= width; ++feature) {
        next.push_back({static_cast<std::uint8_t>(basis.terms()), feature});
        basis.products.push_back({term, feature});
      }
    }
    last = next;
  }
  return basis;
}

}  // namespace warpdice::pricing::regression
