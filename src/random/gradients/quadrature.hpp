// Derivatives by numerical integration of the density.
//
// Let T be the derivative of the log density by a parameter, up to any constant. Then a value x moves by
// (M_below W_above - M_above W_below) / (M_below + M_above), where M integrates the density over that at x, and W does
// so with T as a factor. Unlike the closed forms, this needs no special functions and does not cancel in the tails.
#pragma once

#include "random/gradients/beta.hpp"

namespace warpdice::random::gradients {

/// M and W, or what is integrated to give them.
struct Moments {
  double mass, weighted;
};

/// By the rule of Gauss and Legendre with 16 points in each panel.
template <class Integrand>
WARPDICE_SHORT Moments integrate(double from, double to, int panels, const Integrand& integrand) {
  constexpr double kNodes[] = {0.09501250983763744, 0.2816035507792589, 0.45801677765722737, 0.6178762444026438,
                               0.755404408355003,   0.8656312023878318, 0.9445750230732326,  0.9894009349916499};
  constexpr double kWeights[] = {0.18945061045506864, 0.18260341504492364, 0.16915651939500265,  0.1495959888165767,
                                 0.12462897125553407, 0.0951585116824926,  0.062253523938647456, 0.027152459411754176};
  const double half = (to - from) / (2 * panels);
  Moments sum{0, 0};
  for (int point = 0; point < 16 * panels; ++point) {
    const int centre = point / 16 * 2 + 1;
    const double node = point % 16 < 8 ? -kNodes[point % 8] : kNodes[point % 8];
    const Moments value = integrand(fma(centre + node, half, from));
    sum = {fma(kWeights[point % 8], value.mass, sum.mass), fma(kWeights[point % 8], value.weighted, sum.weighted)};
  }
  return {sum.mass * half, sum.weighted * half};
}

WARPDICE_SHORT double movement(Moments below, Moments above) {
  const double mass = below.mass + above.mass;
  return below.mass / mass * above.weighted - above.mass / mass * below.weighted;
}

WARPDICE_SHORT double normal_log_ratio(double z, double offset) { return -offset * (z + offset / 2); }

/// The standard normal density between two offsets from z, which is not negative. T is the offset, or else that of the
/// square.
WARPDICE_LONG Moments normal_moments(double z, double from, double to, bool of_square) {
  from = maximum(from, -z - 9);
  to = minimum(to, 40 / maximum(z, 40.0 / 9));
  const auto panels = static_cast<int>(minimum(1 + (to - from) * (z + 3) / 15, 32.0));
  return integrate(from, to, panels, [&](double offset) {
    const double log_ratio = normal_log_ratio(z, offset);
    const double density = e_to(log_ratio);
    return Moments{density, density * (of_square ? -2 * log_ratio : offset)};
  });
}

/// `parameter` counts loc, scale, low and high.
WARPDICE_SHORT double truncated_normal_by(int parameter, double loc, double scale, double low, double high, double x) {
  const bool mirrors = x < loc;
  const double z = magnitude(x - loc) / scale;
  const double inner = (mirrors ? x - high : low - x) / scale;
  const double outer = (mirrors ? x - low : high - x) / scale;
  const Moments below = normal_moments(z, inner, 0, parameter == 1);
  const Moments above = normal_moments(z, 0, outer, parameter == 1);
  if (parameter < 2) {
    return (mirrors && parameter == 1 ? -1 : 1) * movement(below, above);
  }
  const bool is_inner = (parameter == 2) != mirrors;
  return (is_inner ? above.mass : below.mass) / (below.mass + above.mass) *
         e_to(normal_log_ratio(z, is_inner ? inner : outer));
}

/// The distribution function has Mills' ratio at b, and the derivative by the scale has 1 less b times that ratio.
WARPDICE_SHORT double wald_by(bool by_mean, double mean, double scale, double x) {
  if (x == 0) {
    return 0;
  }
  const double b = sqrt(scale) / sqrt(x) * (x / mean + 1);
  const Moments tail = normal_moments(b, 0, 9, false);
  const double share = x / (x + mean);
  return by_mean ? 2 * (b * tail.mass) * share * (x / mean)
                 : x / scale * ((mean - x) / (x + mean) + 2 * tail.weighted * share);
}

/// The density is even, so half the circle serves.
WARPDICE_SHORT double vonmises_by_kappa(double kappa, double angle) {
  constexpr double kPi = F64::kPiHigh;
  const auto haversine = [](double t) {
    const double sine = F64::quarter_sine(t / kPi);
    return sine * sine;
  };
  const double size = minimum(magnitude(angle), kPi);
  const double own = haversine(size);
  const auto integrand = [&](double t) {
    const double cosine_excess = 2 * (own - haversine(t));
    const double density = e_to(kappa * cosine_excess);
    return Moments{density, density * cosine_excess};
  };
  const double end = kPi * sqrt(minimum(own + 20 / maximum(kappa, 1.0), 1.0));
  return (angle < 0 ? -1 : 1) * movement(integrate(0, size, 2, integrand), integrate(size, end, 3, integrand));
}

WARPDICE_SHORT double standard_t_by_df(double df, double x, bool is_f32) {
  const double size = magnitude(x);
  if (size == 0) {
    return 0;
  }
  // x^2 / df are the odds of a beta value. With many degrees, its two terms would cancel.
  if (df < 100) {
    return x * (0.5 / df + 0.25 * logit_slope(0.5, df / 2, shares_of_odds(size, df, size), false, is_f32));
  }
  // Beyond this, the derivative falls with the square.
  const double degrees = minimum(df, 1e20);
  const auto terms_at = [&](double t) {
    const double share = t * t / (degrees + t * t);
    const double rest = ln_one_plus_less(-share);
    return Moments{(degrees + 1) / 2 * (rest - share), (rest + share / degrees) / 2};
  };
  const Moments own = terms_at(size);
  const auto integrand = [&](double t) {
    const Moments terms = terms_at(t);
    const double density = e_to(terms.mass - own.mass);
    return Moments{density, density * (terms.weighted - own.weighted)};
  };
  const double end = sqrt(fma(degrees + size * size, F64::exp_minus_one(80 / degrees), size * size));
  const double shrinking = degrees / df;
  return (x < 0 ? -shrinking : shrinking) * shrinking *
         movement(integrate(0, size, 2, integrand), integrate(size, end, 3, integrand));
}

/// The distribution of u, the logarithm of an F value whose degrees of freedom are 2a and 2b.
struct LogF {
  double a, b;
};

struct LogFPoint {
  /// The log density, which is 0 at the mode u = 0, and its derivative by b.
  double log_density, by_b;
  /// The width of a panel that is integrated to full precision from here.
  double width;
};

WARPDICE_LONG LogFPoint log_f_at(LogF density, double u) {
  const auto [a, b] = density;
  const double share = a / (a + b);
  const double other_share = b / (a + b);
  const double excess = F64::exp_minus_one(u);
  const double q = excess / fma(share, excess, 1.0);
  const double by_a = u < -1 ? u - ln(fma(share, e_to(u), other_share)) - other_share * q  //
                             : ln_one_plus_less(other_share * q);
  const double by_b = ln_one_plus_less(-share * q);
  const double slope = a * other_share * q;
  const double curvature = magnitude(a * other_share * fma(other_share, q, 1.0) * fma(-share, q, 1.0));
  return {fma(a, by_a, b * by_b), by_b, 1 / (0.4 + magnitude(slope) / 16 + sqrt(curvature) / 4)};
}

/// Below this the density is a constant times e^(a u), and its derivative by b is constant.
WARPDICE_SHORT double start_of_tail(LogF density) { return -40 - ln(density.a); }

/// The derivative of u by b.
WARPDICE_LONG double log_f_slope(LogF density, double u) {
  constexpr int kMaxPanels = 100;
  const double tail = start_of_tail(density);
  u = maximum(u, tail);
  const LogFPoint own = log_f_at(density, u);
  const auto integrand = [&](double t) {
    const LogFPoint point = log_f_at(density, t);
    const double ratio = e_to(point.log_density - own.log_density);
    return Moments{ratio, ratio * (point.by_b - own.by_b)};
  };
  Moments sides[2] = {};
  for (int side = 0; side < 2; ++side) {
    Moments& sum = sides[side];
    double from = u;
    for (int panel = 0; panel < kMaxPanels; ++panel) {
      const LogFPoint edge = log_f_at(density, from);
      const bool is_past_mode = side == 0 ? from < 0 : from > 0;
      if (is_past_mode && edge.log_density < own.log_density - 45) {
        break;
      }
      if (side == 0 && from <= tail) {
        const Moments last = integrand(from);
        sum = {sum.mass + last.mass / density.a, sum.weighted + last.weighted / density.a};
        break;
      }
      const double to = side == 0 ? from - edge.width : from + edge.width;
      const Moments part = integrate(minimum(from, to), maximum(from, to), 1, integrand);
      sum = {sum.mass + part.mass, sum.weighted + part.weighted};
      from = to;
    }
  }
  return movement(sides[0], sides[1]);
}

}  // namespace warpdice::random::gradients
