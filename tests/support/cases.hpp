// A distribution as plain data, and the plain reference for it: one scalar draw after another.
#pragma once

#include <array>
#include <cstdint>
#include <ostream>
#include <stdexcept>
#include <string_view>

#include "warpdice/kernel/samplers.hpp"

namespace warpdice::testing {

// clang-format off
enum class Kind : std::uint8_t {
  uniform, normal, exponential, gamma, log_gamma, beta, cauchy, laplace, lognormal, standard_t, truncated_normal, weibull,
  chisquare, poisson, binomial, geometric, negative_binomial, integers, bernoulli,
};

inline constexpr std::array<std::string_view, 19> kKindNames{
  "uniform", "normal", "exponential", "gamma", "log_gamma", "beta", "cauchy", "laplace", "lognormal", "standard_t",
  "truncated_normal", "weibull", "chisquare", "poisson", "binomial", "geometric", "negative_binomial", "integers", "bernoulli"};
// clang-format on

constexpr WARPDICE_FUNCTION bool is_whole(Kind kind) { return kind >= Kind::poisson; }

inline Kind kind_named(std::string_view name) {
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind) {
    if (kKindNames[kind] == name) {
      return static_cast<Kind>(kind);
    }
  }
  throw std::runtime_error("unknown distribution");
}

/// The exponential has only the second parameter. The truncated normal's are its ends, about a loc of 1 and a scale
/// of 2.
struct Case {
  Kind kind = Kind::uniform;
  double first = 0;
  double second = 1;

  friend std::ostream& operator<<(std::ostream& out, const Case& what) {
    return out << kKindNames[static_cast<std::size_t>(what.kind)] << "(" << what.first << ", " << what.second << ")";
  }
};

struct Position {
  std::uint64_t seed = 1;
  std::uint64_t stream = 0;
  std::uint64_t offset = 0;
};

/// The type of the parameters for values of type T.
template <class T>
using ParameterOf = std::conditional_t<std::is_integral_v<T>, double, T>;

template <std::floating_point Real, class Visitor>
WARPDICE_FUNCTION void with_kernel_distribution(Kind kind, Real first, Real second, const Visitor& visit) {
  switch (kind) {
    case Kind::uniform:
      return visit(kernel::Uniform<Real>(first, second));
    case Kind::normal:
      return visit(kernel::Normal<Real>(first, second));
    case Kind::exponential:
      return visit(kernel::Exponential<Real>(second));
    case Kind::log_gamma:
      return visit(kernel::LogGamma<Real>(first, second));
    case Kind::beta:
      return visit(kernel::Beta<Real>(first, second));
    case Kind::cauchy:
      return visit(kernel::Cauchy<Real>(first, second));
    case Kind::laplace:
      return visit(kernel::Laplace<Real>(first, second));
    case Kind::lognormal:
      return visit(kernel::LogNormal<Real>(first, second));
    case Kind::standard_t:
      return visit(kernel::StandardT<Real>(first));
    case Kind::truncated_normal:
      return visit(kernel::TruncatedNormal<Real>(1, 2, first, second));
    case Kind::weibull:
      return visit(kernel::Weibull<Real>(first, second));
    default:
      using Either = detail::Prepared<detail::GammaSampler, Real>;
      return visit(kind == Kind::gamma ? Either(kernel::Gamma<Real>(first, second))
                                       : Either(kernel::ChiSquare<Real>(first)));
  }
}

template <std::integral Count, class Visitor>
WARPDICE_FUNCTION void with_kernel_distribution(Kind kind, double first, double second, const Visitor& visit) {
  switch (kind) {
    case Kind::poisson:
      return visit(kernel::Poisson<Count>(first));
    case Kind::binomial:
      return visit(kernel::Binomial<Count>(first, second));
    case Kind::geometric:
      return visit(kernel::Geometric<Count>(first));
    case Kind::negative_binomial:
      return visit(kernel::NegativeBinomial<Count>(first, second));
    case Kind::integers:
      return visit(kernel::Integers<Count>(static_cast<Count>(first), static_cast<Count>(second)));
    default:
      return visit(kernel::Bernoulli<Count>(first));
  }
}

/// Draw position.offset + element.
template <class T>
WARPDICE_FUNCTION T draw_one(Kind kind, ParameterOf<T> first, ParameterOf<T> second, Position position,
                             std::uint64_t element) {
  kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset + element);
  T value = 0;
  with_kernel_distribution<T>(kind, first, second,
                              [&](const auto& distribution) { value = generator.draw(distribution); });
  return value;
}

}  // namespace warpdice::testing
