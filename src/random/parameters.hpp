// The rules of the samplers' parameters, and the message for each that is broken.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

#include "random/output.hpp"

namespace warpdice::random {

/// Reads the bits, since a processor that flushes subnormals compares them equal to zero.
inline bool is_positive(double value) { return std::bit_cast<std::int64_t>(value) > 0; }

/// A parameter in the output's type. Too large becomes infinite. Too small does not become zero, so that a tiny shape
/// stays positive.
template <class Real>
Real rounded(double value) {
  static_assert(std::numeric_limits<Real>::is_iec559);
  constexpr Real kSmallest = std::numeric_limits<Real>::min();
  return is_positive(value) && value < static_cast<double>(kSmallest) ? kSmallest : static_cast<Real>(value);
}

/// What a parameter must be on its own. The sampler's own test has the last word.
enum class Rule : std::uint8_t {
  unused,
  finite,
  positive,
  scale,
  rate,
  end,
  halved_degrees,
  t_degrees,
  beta_shape,
  concentration,
  chance,
  some_chance,
  geometric_chance,
  poisson_mean,
  trials,
};

struct Role {
  std::string_view name;
  Rule rule = Rule::unused;
};

/// A way to give a sampler its parameters. Each lives for good, so that a fault can point to it.
struct Form {
  std::string_view operation;
  detail::DrawKind kind;
  std::array<Role, kMostOperands> roles;
  /// What is wrong if each is fine on its own and the sampler still refuses. {0} is the type, {1} its least scale.
  std::string_view joint_rule = "the largest possible value must be within the range of {0}";
};

/// For an output of Real, or of whole numbers if Real is double. A role that is unused may have a constant.
template <class Real>
Operands<Real> checked_operands(const Form& form, const std::array<Parameter, kMostOperands>& parameters,
                                const Array& out);

/// For an element of an array that takes the form's first role.
template <class Real>
runtime::Fault fault_for_array(const Form& form);

}  // namespace warpdice::random
