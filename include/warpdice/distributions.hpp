// The distributions that a Generator fills arrays from. docs/random.md has their ranges and methods.
#pragma once

#include <cstddef>
#include <limits>
#include <variant>

#include "warpdice/parameter.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {

// The empty initialisers let callers leave members out without a compiler warning.
// NOLINTBEGIN(readability-redundant-member-init)

/// Uniform on [low, high): never `high`.
struct Uniform {
  Parameter low = 0;
  Parameter high = 1;
};

/// Normal with mean `loc` and standard deviation `scale`.
struct Normal {
  Parameter loc = 0;
  Parameter scale = 1;
};

/// Give the mean as `scale`, or its reciprocal as `rate`; with neither it is 1.
struct Exponential {
  Parameter scale{};
  Parameter rate{};
};

/// Any shape above 0. Give `scale` or its reciprocal `rate`; with neither it is 1.
struct Gamma {
  Parameter shape{};
  Parameter scale{};
  Parameter rate{};
};

/// The natural logarithm of a gamma value, which stays in range where the value would underflow.
struct LogGamma {
  Parameter shape{};
  Parameter scale{};
  Parameter rate{};
};

/// The values of Gamma{df / 2, 2}.
struct ChiSquare {
  Parameter df{};
};

struct Beta {
  Parameter a{};
  Parameter b{};
};

struct Cauchy {
  Parameter loc = 0;
  Parameter scale = 1;
};

struct Laplace {
  Parameter loc = 0;
  Parameter scale = 1;
};

/// `mean` and `sigma` are those of the logarithm.
struct LogNormal {
  Parameter mean = 0;
  Parameter sigma = 1;
};

struct StandardT {
  Parameter df{};
};

/// A Normal{loc, scale} within [low, high], however far out that is.
struct TruncatedNormal {
  Parameter loc = 0;
  Parameter scale = 1;
  Parameter low = -std::numeric_limits<double>::infinity();
  Parameter high = std::numeric_limits<double>::infinity();
};

struct Weibull {
  Parameter a{};
  Parameter scale = 1;
};

/// Each draw is a row of the output.
struct Dirichlet {
  /// An array of one row for all draws, or of a row for each. Zeros are allowed.
  Parameter alpha{};
  /// The length of a row. 0 takes the whole of `alpha` as one.
  std::size_t dims = 0;
};

/// Every number of [low, high) is exactly as likely. With `endpoint`, the range has `high` too.
struct Integers {
  Parameter low = 0;
  Parameter high{};
  bool endpoint = false;
};

/// 1 with the chance p, and otherwise 0.
struct Bernoulli {
  Parameter p{};
};

struct Poisson {
  Parameter lam = 1;
};

struct Binomial {
  Parameter trials{};
  Parameter p{};
};

/// The failures before so many successes, which need not be a whole number.
struct NegativeBinomial {
  Parameter successes{};
  Parameter p{};
};

/// The trials up to and with the first success.
struct Geometric {
  Parameter p{};
};

/// Each draw is a row of the output: 0 to size - 1, in an order as likely as any other.
struct Permutation {
  std::size_t size = 0;
};

// NOLINTEND(readability-redundant-member-init)

// Later releases may add alternatives to these.
using RealDistribution = std::variant<Uniform, Normal, Exponential, Gamma, LogGamma, ChiSquare, Beta, Cauchy, Laplace,
                                      LogNormal, StandardT, TruncatedNormal, Weibull, Dirichlet, MultivariateNormal>;
using IntegerDistribution =
    std::variant<Integers, Bernoulli, Poisson, Binomial, NegativeBinomial, Geometric, Categorical, Permutation>;

/// Raw words of Philox4x32-10: those of the Philox engine with the same seed, stream and offset.
struct Bits {};

}  // namespace warpdice
