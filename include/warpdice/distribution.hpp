// The type that holds any distribution, and the distributions that have drivers of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <variant>

#include "warpdice/parameter.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {

/// distributions.hpp lists them.
enum class DistributionId : std::uint8_t;

// The empty initialisers let callers leave members out without a compiler warning.
// NOLINTBEGIN(readability-redundant-member-init)

/// Every integer of [low, high) is exactly as likely. With `endpoint`, the range includes `high`.
/// An array for either end must hold integers.
struct Integers {
  Parameter low = 0;
  Parameter high{};
  bool endpoint = false;
};

/// Each draw is a row of the output, and sums to 1.
struct Dirichlet {
  /// The concentrations: one row for all draws, or an array that is broadcast to the output. Zeros are allowed.
  Parameter alpha{};
  /// The length of a row. 0 takes the length of alpha's last axis.
  std::size_t dims = 0;
};

/// The values of MultivariateNormal, from arrays that are on the output's device. Each fill factors the covariances
/// there, and does not wait for that.
struct NormalVectors {
  /// It is broadcast to the output.
  Parameter mean{};
  /// Its last two axes are a matrix, and any others are broadcast to the output's rows.
  Parameter cov{};
  double tolerance = MultivariateNormal::kDefaultTolerance;
};

/// Each draw is a row of the output: how many of the trials fall in each category.
struct Multinomial {
  /// A number, or an array with an element for each row.
  Parameter trials{};
  /// The categories' probabilities, which add up to 1: one row for all draws, or an array that is broadcast to the
  /// output.
  Parameter p{};
};

/// Each draw is a row of the output: how many items of each colour are in a sample taken without replacement.
struct MultivariateHypergeometric {
  /// The items of each colour: one row for all draws, or an array that is broadcast to the output.
  Parameter colors{};
  /// The size of the sample: a number, or an array with an element for each row.
  Parameter nsample{};
};

/// Each draw is a row of the output: 0 to size - 1, in an order as likely as any other.
struct Permutation {
  std::size_t size = 0;
};

// NOLINTEND(readability-redundant-member-init)

/// Raw words of Philox4x32-10, as u32. They are those of the Philox engine with the same seed, stream and offset.
struct Bits {};

/// Any distribution with its parameters. Each of the structs, such as Gamma, converts to one.
class Distribution {
 public:
  /// A distribution of single values, from distributions.hpp.
  struct Scalar {
    /// Four parameters and a reciprocal.
    static constexpr std::size_t kMaxGiven = 5;

    Scalar(DistributionId which, std::span<const Parameter> given);

    DistributionId id;
    Parameter parameters[kMaxGiven];
  };

  using Value = std::variant<Scalar, Integers, Categorical, Bits, Dirichlet, MultivariateNormal, NormalVectors,
                             Permutation, Multinomial, MultivariateHypergeometric>;

  /// The parameters come in the order of the members of the distribution's struct. Those left out get their defaults.
  Distribution(DistributionId id, std::span<const Parameter> parameters)
      : value_(std::in_place_type<Scalar>, id, parameters) {}
  Distribution(DistributionId id, std::initializer_list<Parameter> parameters)
      : Distribution(id, std::span(parameters.begin(), parameters.end())) {}

  Distribution(const Integers& distribution) : value_(distribution) {}
  Distribution(const Categorical& distribution) : value_(distribution) {}
  Distribution(Bits distribution) : value_(distribution) {}
  Distribution(const Dirichlet& distribution) : value_(distribution) {}
  Distribution(const MultivariateNormal& distribution) : value_(distribution) {}
  Distribution(const NormalVectors& distribution) : value_(distribution) {}
  Distribution(Permutation distribution) : value_(distribution) {}
  Distribution(const Multinomial& distribution) : value_(distribution) {}
  Distribution(const MultivariateHypergeometric& distribution) : value_(distribution) {}

  [[nodiscard]] const Value& value() const { return value_; }

 private:
  Value value_;
};

}  // namespace warpdice
