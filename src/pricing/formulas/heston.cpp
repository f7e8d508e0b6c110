// With M(p) the mean of S^p and k the logarithm of the strike, the time value is the integral of
// M(p) exp((1 - p) k) / (2 pi i p (p - 1)) up the complex plane. The contour crosses the real axis near the saddle
// point (Lord and Kahl, 2007), and bends to the side on which the integrand decays (Andersen and Lake, 2018). It is
// a hyperbola, on which the trapezoidal rule converges geometrically (Boyarchenko and Levendorskii, 2019).
#include "pricing/formulas/heston.hpp"

#include <algorithm>
#include <complex>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/payoffs.hpp"
#include "pricing/market/market.hpp"

namespace warpdice::pricing::formulas {
namespace {

using Complex = std::complex<double>;

// The standard library's complex functions guard against overflow, and would take most of the time.
double squared(Complex z) { return z.real() * z.real() + z.imag() * z.imag(); }
Complex inverse(Complex z) { return std::conj(z) * (1 / squared(z)); }

Complex square_root(Complex z) {
  const double large = std::sqrt((std::sqrt(squared(z)) + std::abs(z.real())) / 2);
  const double small = z.imag() / (2 * large);
  return z.real() >= 0 ? Complex(large, small) : Complex(std::abs(small), std::copysign(large, z.imag()));
}

/// 1 - exp(-z).
Complex decayed(Complex z) {
  if (z.real() > 37) {
    return 1;
  }
  const double sine = std::sin(z.imag() / 2);
  const double cosine = std::cos(z.imag() / 2);
  const double loss = z.real() > 0.5 ? 1 - std::exp(-z.real()) : -std::expm1(-z.real());
  return {loss + 2 * (1 - loss) * sine * sine, 2 * (1 - loss) * sine * cosine};
}

/// log(1 + w) / w.
Complex relative_log(Complex w) {
  const double size = squared(w);
  if (size < 1e-12) {
    return 1.0 - w * (0.5 - w / 3.0);
  }
  const double real = size < 0.25 ? std::log1p(2 * w.real() + size) : std::log(squared(1.0 + w));
  const double angle = w.real() > -1 ? std::atan(w.imag() / (1 + w.real())) : std::arg(1.0 + w);
  return Complex(real / 2, angle) * inverse(w);
}

/// The logarithm of M(p), in a form that stays on one branch and does not cancel as xi or kappa goes to 0.
class LogMoment {
 public:
  LogMoment(const Heston& model, double maturity, Complex order)
      : model_(model), maturity_(maturity), order_(order), product_(order * (order - 1.0)) {
    const double xi = model.xi;
    beta_ = model.kappa - model.rho * xi * order;
    const Complex square = discriminant(model, order);
    root_ = squared(square) > 0 ? square_root(square) : 1e-75;
    const bool is_sum_larger = beta_.real() * root_.real() + beta_.imag() * root_.imag() >= 0;
    limit_ = is_sum_larger ? product_ * inverse(beta_ + root_) : (beta_ - root_) / (xi * xi);
    duration_ = decayed(root_ * maturity) * inverse(root_);
    excess_ = xi * xi / 2 * limit_ * duration_;
    logarithm_ = relative_log(excess_);
    by_v0_ = product_ * duration_ * inverse(1.0 + excess_) / 2.0;
    by_drift_ = limit_ * (maturity - duration_ * logarithm_);
  }

  template <class Number>
  static Number discriminant(const Heston& model, Number order) {
    const auto& [v0, kappa, theta, xi, rho] = model;
    return kappa * kappa + xi * order * (xi - 2 * kappa * rho - xi * (1 - rho) * (1 + rho) * order);
  }

  [[nodiscard]] Complex value() const { return model_.v0 * by_v0_ + model_.kappa * model_.theta * by_drift_; }

  [[nodiscard]] std::array<Complex, 5> gradient() const {
    const Complex by_beta = change(1, 0);
    return {by_v0_, model_.theta * by_drift_ + by_beta, model_.kappa * by_drift_,
            change(0, 2 * model_.xi) - model_.rho * order_ * by_beta, -model_.xi * order_ * by_beta};
  }

 private:
  /// The derivative along these changes of beta and of the square of xi.
  [[nodiscard]] Complex change(double beta, double xi_squared) const {
    const Complex root = (beta_ * beta - product_ * (xi_squared / 2)) * inverse(root_);
    const Complex duration = (maturity_ * (1.0 - root_ * duration_) - duration_) * root * inverse(root_);
    const Complex log_limit = -(beta + root) * inverse(beta_ + root_);
    const Complex log_duration = duration * inverse(duration_);
    const Complex log_excess = xi_squared / (model_.xi * model_.xi) + log_limit + log_duration;
    const Complex damping = inverse(1.0 + excess_);
    const Complex by_drift =
        by_drift_ * log_limit - limit_ * (duration * logarithm_ + duration_ * (damping - logarithm_) * log_excess);
    return model_.v0 * by_v0_ * (log_duration - excess_ * damping * log_excess) +
           model_.kappa * model_.theta * by_drift;
  }

  const Heston& model_;
  double maturity_;
  Complex order_, product_, beta_, root_, limit_, duration_, excess_, logarithm_, by_v0_, by_drift_;
};

/// Whether M is finite at a real order outside [0, 1], after Andersen and Piterbarg (2007).
bool has_moment(const Heston& model, double maturity, double order) {
  const double beta = model.kappa - model.rho * model.xi * order;
  const double square = LogMoment::discriminant(model, order);
  const double root = std::max(std::sqrt(std::abs(square)), 1e-75);
  return square < 0 ? root * maturity < 2 * std::atan2(root, -beta) : -beta * std::tanh(root * maturity / 2) < root;
}

/// The contour is centre + scale (sin(angle) (cosh(y) - 1) + i cos(angle) sinh(y)).
struct Contour {
  double centre, scale, angle;
  /// The logarithm of a bound on the time value.
  double log_bound = 0;
};

Contour contour_for(const Heston& model, double maturity, double log_strike, double variance) {
  // The search is over the distance from the pole at 1 or 0. Its steps are also the margin to the infinite moments.
  constexpr double kFactor = 1.6, kMinDistance = 0.4;
  const auto order_at = [&](double distance) { return log_strike >= 0 ? 1 + distance : -distance; };
  const auto is_safe = [&](double distance) { return has_moment(model, maturity, order_at(kFactor * distance)); };
  const auto height_at = [&](double distance) {
    const double order = order_at(distance);
    return LogMoment(model, maturity, order).value().real() + (1 - order) * log_strike - std::log(order * (order - 1));
  };
  double distance = (std::abs(log_strike) + std::sqrt(log_strike * log_strike + 8 * variance)) / (2 * variance);
  distance = std::min(distance, 1e30);
  while (distance >= kMinDistance && !is_safe(distance)) {
    distance /= kFactor;
  }
  const double level = model.v0 + model.kappa * model.theta * maturity;
  const double steepest =
      std::atan2(log_strike * model.xi + model.rho * level, level * std::sqrt((1 - model.rho) * (1 + model.rho)));
  const double angle = steepest / 4;
  if (distance < kMinDistance) {
    return {0.5, std::min(0.5, 2 / std::sqrt(variance)), angle};
  }
  double height = height_at(distance);
  for (const double factor : {1 / 1.25, 1.25}) {
    for (double next = distance * factor; next >= kMinDistance && next < 1e30 && height > -800 && is_safe(next);) {
      const double next_height = height_at(next);
      if (next_height >= height) {
        break;
      }
      distance = next;
      height = next_height;
      next *= factor;
    }
  }
  return {order_at(distance), std::min(0.6 * distance, 2 / std::sqrt(variance)), angle, height + std::log1p(distance)};
}

/// The sums of the trapezoidal rule over the upper half of the contour. The lower half is its mirror image.
struct FourierSums {
  const Heston& model;
  double maturity, log_strike;
  Contour contour;
  bool has_gradient;
  double sine = contour.scale * std::sin(contour.angle), cosine = contour.scale * std::cos(contour.angle);
  double value = 0, size = 0, rounding = 0;
  HestonGradient gradient{};

  /// Adds the term at y, and returns its size.
  double add(double y, double weight) {
    const double growth = std::exp(y);
    const double cosh = (growth + 1 / growth) / 2;
    const double sinh = (growth - 1 / growth) / 2;
    const Complex order(contour.centre + sine * (cosh - 1), cosine * sinh);
    const LogMoment moment(model, maturity, order);
    const Complex strike_part = (1.0 - order) * log_strike;
    const Complex exponent = moment.value() + strike_part;
    const Complex term = std::polar(weight / std::numbers::pi * std::exp(exponent.real()), exponent.imag()) *
                         Complex(sine * sinh, cosine * cosh) * inverse(order * (order - 1.0));
    const double magnitude = std::abs(term.real()) + std::abs(term.imag());
    value += term.imag();
    size += magnitude;
    rounding += magnitude * (2 + std::sqrt(squared(exponent) + squared(strike_part)));
    if (has_gradient) {
      const std::array<Complex, 5> slopes = moment.gradient();
      for (std::size_t k = 0; k < slopes.size(); ++k) {
        gradient[k] += term.real() * slopes[k].imag() + term.imag() * slopes[k].real();
      }
    }
    return magnitude;
  }
};

}  // namespace

double mean_variance(const Heston& model, double maturity) {
  const double share = mean_decay(model.kappa * maturity);
  return maturity * (model.v0 * share + model.theta * (1 - share));
}

Estimate heston_time_value(const Heston& model, double maturity, double strike, double tolerance,
                           HestonGradient* gradient) {
  constexpr double kFirstStep = 0.3, kLastPoint = 48;
  constexpr int kMaxHalvings = 9;
  const double variance = mean_variance(model, maturity);
  if (model.xi < 1e-20 || variance < 1e-40) {
    return {time_value(1, strike, std::sqrt(variance)), kRounding * std::min(1.0, strike)};
  }
  const double log_strike = std::log(strike);
  FourierSums sums{model, maturity, log_strike, contour_for(model, maturity, log_strike, variance),
                   gradient != nullptr};
  if (sums.contour.log_bound < -200) {
    if (gradient != nullptr) {
      gradient->fill(0);
    }
    return {0, std::exp(sums.contour.log_bound)};
  }
  double step = kFirstStep;
  int count = 0;
  double tail = sums.add(0, 0.5);
  while (tail > std::min(tolerance / 100, 1e-12) * sums.size && count * step < kLastPoint) {
    tail = sums.add(++count * step, 1);
  }
  double change = HUGE_VAL;
  // Far from the money, a price that is below the rounding error of the forward needs few digits.
  for (int round = 0; round < kMaxHalvings && change > tolerance * sums.size * step + 1e-22; ++round) {
    const double before = sums.value * step;
    for (int k = 0; k < count; ++k) {
      sums.add((k + 0.5) * step, 1);
    }
    count *= 2;
    step /= 2;
    change = std::abs(sums.value * step - before);
  }
  if (gradient != nullptr) {
    std::ranges::transform(sums.gradient, gradient->begin(), [&](double sum) { return sum * step; });
  }
  // Between the poles, the integral lacks the residue of one of them.
  const double most = std::min(1.0, strike);
  const double residue = sums.contour.centre == 0.5 ? most : 0;
  return {std::clamp(sums.value * step + residue, 0.0, most),
          change + tail + kRounding * (sums.rounding * step + residue)};
}

}  // namespace warpdice::pricing::formulas
