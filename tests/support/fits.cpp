#include "fits.hpp"

namespace warpdice::testing {

statistics::Law law_of(Case what, bool single_precision) {
  namespace st = statistics;
  const double first = single_precision ? static_cast<float>(what.first) : what.first;
  const double second = single_precision ? static_cast<float>(what.second) : what.second;
  switch (what.kind) {
    case Kind::uniform:
      return st::uniform_law(first, second,
                             single_precision ? std::nextafterf(static_cast<float>(second), static_cast<float>(first))
                                              : std::nextafter(second, first));
    case Kind::normal:
      return st::normal_law(first, second);
    case Kind::exponential:
      return st::gamma_law(1, second);
    case Kind::gamma:
      return st::gamma_law(first, second);
    case Kind::log_gamma:
      return st::log_gamma_law(first, second);
    case Kind::beta:
      return st::beta_law(first, second);
    case Kind::cauchy:
      return st::cauchy_law(first, second);
    case Kind::laplace:
      return st::laplace_law(first, second);
    case Kind::lognormal:
      return st::lognormal_law(first, second);
    case Kind::standard_t:
      return st::standard_t_law(first);
    case Kind::truncated_normal:
      return st::truncated_normal_law(1, 2, first, second);
    case Kind::weibull:
      return st::weibull_law(first, second);
    case Kind::chisquare:
      return st::gamma_law(first / 2, 2);
    case Kind::poisson:
      return st::poisson_law(first);
    case Kind::binomial:
      return st::binomial_law(first, second);
    case Kind::geometric:
      return st::geometric_law(first);
    case Kind::negative_binomial:
      return st::negative_binomial_law(first, second);
    case Kind::integers:
      return st::integers_law(first, statistics::Wide{second} - 1);
    default:
      return st::binomial_law(1, first);
  }
}

}  // namespace warpdice::testing
