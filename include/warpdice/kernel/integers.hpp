// The distributions of whole numbers, for kernel::Generator. All but NegativeBinomial serve the warp engines too.
// The type of the result changes no value; it only limits the parameters.
#pragma once

#include <concepts>
#include <cstdint>

#include "reals.hpp"

namespace warpdice {

namespace detail {

template <class T>
concept CountType = std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <CountType Count>
WARPDICE_FUNCTION Parameters<double> count_parameters(double first, double second) {
  return {first, second, sizeof(Count) == 4 ? 1.0 : 0.0, 0};
}

}  // namespace detail

namespace kernel {

/// Every number of [low, high) is exactly as likely.
template <std::integral Integer>
struct Integers : detail::Prepared<detail::IntegersSampler, double, Integer> {
  /// With `endpoint`, the range has `high` too.
  WARPDICE_FUNCTION Integers(Integer low, Integer high, bool endpoint = false)
      : Integers::Prepared({static_cast<std::uint64_t>(low),
                            static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) - (endpoint ? 0U : 1U)},
                           endpoint ? low <= high : low < high) {}
};

/// 1 with the chance p, and otherwise 0.
template <std::integral Integer = std::int32_t>
struct Bernoulli : detail::Prepared<detail::BernoulliSampler, double, Integer> {
  WARPDICE_FUNCTION explicit Bernoulli(double p) : Bernoulli::Prepared(detail::Parameters<double>{p, 0, 0, 0}) {}
};

/// A view of a warpdice::Categorical's table, from its view().
struct Categorical : detail::Prepared<detail::CategoricalSampler, double, std::int32_t> {
  WARPDICE_FUNCTION explicit Categorical(detail::AliasTable table) : Prepared(table, true) {}
};

template <detail::CountType Count = std::int64_t>
struct Poisson : detail::Prepared<detail::PoissonSampler, double, Count> {
  WARPDICE_FUNCTION explicit Poisson(double lam = 1) : Poisson::Prepared(detail::count_parameters<Count>(lam, 0)) {}
};

template <detail::CountType Count = std::int64_t>
struct Binomial : detail::Prepared<detail::BinomialSampler, double, Count> {
  WARPDICE_FUNCTION Binomial(double trials, double p)
      : Binomial::Prepared(detail::count_parameters<Count>(trials, p)) {}
};

/// The trials up to and with the first success.
template <detail::CountType Count = std::int64_t>
struct Geometric : detail::Prepared<detail::GeometricSampler, double, Count> {
  WARPDICE_FUNCTION explicit Geometric(double p) : Geometric::Prepared(detail::count_parameters<Count>(p, 0)) {}
};

/// The failures before so many successes, which need not be a whole number.
template <detail::CountType Count = std::int64_t>
class NegativeBinomial {
 public:
  using result_type = Count;

  WARPDICE_FUNCTION NegativeBinomial(double successes, double p)
      : gamma_(successes), p_(p), valid_(F::negative_binomial_valid(detail::count_parameters<Count>(successes, p))) {}

  [[nodiscard]] WARPDICE_FUNCTION bool valid() const { return valid_; }

 private:
  using F = detail::ScalarFormulas<double>;

  friend WARPDICE_FUNCTION Count draw_at(const NegativeBinomial& distribution, detail::DrawPlace at) {
    constexpr auto kKind = detail::DrawKind::negative_binomial;
    if (!distribution.valid_) {
      return detail::no_value<Count>();
    }
    const double gamma =
        detail::draw_at(distribution.gamma_, {detail::seed_of_part(at.seed, kKind, 0), at.stream, at.index});
    return detail::draw_at(Poisson<Count>(F::negative_binomial_rate(gamma, distribution.p_)),
                           {detail::seed_of_part(at.seed, kKind, 1), at.stream, at.index});
  }

  Gamma<double> gamma_;
  double p_;
  bool valid_;
};

}  // namespace kernel
}  // namespace warpdice
