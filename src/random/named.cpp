#include "random/named.hpp"

#include <cmath>

#include "random/catalogue.hpp"
#include "random/output.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

/// The parameters of a distribution that has no file in kernel/distributions/.
class ListedParameters {
 public:
  ListedParameters(std::string_view name, std::span<const Parameter> given, std::size_t min, std::size_t max)
      : name_(name), given_(given) {
    if (given.size() < min || given.size() > max) {
      fail("{}: it takes {} parameters, got {}", name,
           min == max ? std::to_string(min) : fmt::format("{} or {}", min, max), given.size());
    }
  }

  const Parameter& operator[](std::size_t place) const { return given_[place]; }

  [[nodiscard]] double number(std::size_t place, double fallback) const {
    if (place >= given_.size()) {
      return fallback;
    }
    if (given_[place].array() != nullptr) {
      fail("{}: parameter {} must be a number, got an array", name_, place);
    }
    return number_of(given_[place]);
  }

 private:
  std::string_view name_;
  std::span<const Parameter> given_;
};

Permutation permutation_of(double size) {
  if (size < 0 || size > 0x1p53 || size != std::floor(size)) {
    fail("permutation: the size must be an integer from 0 to 2^53, got {}", size);
  }
  return {static_cast<std::size_t>(size)};
}

}  // namespace

Distribution distribution_named(std::string_view name, std::span<const Parameter> parameters) {
  if (const DistributionInfo* const info = find_distribution(name)) {
    return {info->id, parameters};
  }
  const auto listed = [&](std::size_t min, std::size_t max) { return ListedParameters(name, parameters, min, max); };
  if (name == "integers") {
    const ListedParameters given = listed(2, 3);
    return Integers{given[0], given[1], given.number(2, 0) != 0};
  }
  if (name == "dirichlet") {
    return Dirichlet{listed(1, 1)[0]};
  }
  if (name == "multivariate_normal") {
    const ListedParameters given = listed(2, 3);
    return NormalVectors{given[0], given[1], given.number(2, MultivariateNormal::kDefaultTolerance)};
  }
  if (name == "multinomial") {
    const ListedParameters given = listed(2, 2);
    return Multinomial{given[0], given[1]};
  }
  if (name == "multivariate_hypergeometric") {
    const ListedParameters given = listed(2, 2);
    return MultivariateHypergeometric{given[0], given[1]};
  }
  if (name == "permutation") {
    return permutation_of(listed(1, 1).number(0, 0));
  }
  if (name != "bits") {
    fail("there is no distribution '{}'", name);
  }
  listed(0, 0);
  return Bits{};
}

}  // namespace warpdice::random
