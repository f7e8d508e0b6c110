#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "pricing/reference.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing::reference {
namespace {

// Wichura's algorithm AS 241 (1988): numerators and denominators. 32 digits never reach its far tail.
using Ratio = std::array<std::array<double, 8>, 2>;
constexpr Ratio kCentre{{{3.387132872796366608, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
                          45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727},
                         {1.0, 42.313330701600911252, 687.1870074920579083, 5394.1960214247511077,
                          21213.794301586595867, 39307.89580009271061, 28729.085735721942674, 5226.495278852854561}}};
constexpr Ratio kTail{
    {{1.42343711074968357734, 4.6303378461565452959, 5.7694972214606914055, 3.64784832476320460504,
      1.27045825245236838258, 0.24178072517745061177, 0.0227238449892691845833, 7.7454501427834140764e-4},
     {1.0, 2.05319162663775882187, 1.6763848301838038494, 0.68976733498510000455, 0.14810397642748007459,
      0.0151986665636164571966, 5.475938084995344946e-4, 1.05075007164441684324e-9}}};

template <class Real>
Real ratio_at(const Ratio& ratio, Real t) {
  Real above = 0;
  Real below = 0;
  for (std::size_t k = ratio[0].size(); k-- > 0;) {
    above = above * t + static_cast<Real>(ratio[0][k]);
    below = below * t + static_cast<Real>(ratio[1][k]);
  }
  return above / below;
}

template <class Real>
Real normal_quantile(double unit) {
  const auto from_half = static_cast<Real>(unit - 0.5);
  if (std::abs(from_half) <= Real(0.425)) {
    return from_half * ratio_at(kCentre, Real(0.180625) - from_half * from_half);
  }
  const Real root = std::sqrt(-std::log(static_cast<Real>(std::min(unit, 1 - unit))));
  return std::copysign(ratio_at(kTail, root - Real(1.6)), from_half);
}

/// The coordinates of one point after another.
class Walk {
 public:
  Walk(const PointSet& points, std::uint32_t replica)
      : points_(points), replica_(replica), digits_(points.sobol_dims()) {}

  void advance() {
    const auto bit = static_cast<std::uint32_t>(std::countr_zero(++index_));
    for (std::size_t dim = 0; dim < digits_.size(); ++dim) {
      digits_[dim] ^= points_.directions[dim * kDigitBits + bit % kDigitBits];
    }
  }

  [[nodiscard]] double unit(std::uint32_t dim) const {
    return (dim >= digits_.size() ? random(dim) : (points_.is_scrambled ? scrambled(dim) : digits_[dim])) * 0x1p-32 +
           points_.centre();
  }

 private:
  [[nodiscard]] std::uint32_t scrambled(std::uint32_t dim) const {
    return paths::Sequence::scrambled(detail::reversed_bits(digits_[dim]),
                                      detail::philox_block(points_.scrambling, replica_, dim));
  }

  [[nodiscard]] std::uint32_t random(std::uint32_t dim) const {
    const std::uint64_t block = (index_ / 32 << 32) + dim * 8 + index_ % 32 / 4;
    return detail::word_of(detail::philox_block(points_.filling, replica_, block), index_ % 4);
  }

  const PointSet& points_;
  std::uint32_t replica_;
  std::vector<std::uint32_t> digits_;
  std::uint64_t index_ = 0;
};

template <class Real>
std::vector<Real> narrowed(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

template <class Real>
class Paths {
 public:
  explicit Paths(const Model& model)
      : model_(model),
        assets_(model.assets()),
        factor_(narrowed<Real>(model.factor)),
        volatilities_(narrowed<Real>(model.volatilities)),
        drifts_(narrowed<Real>(model.drifts)),
        motion_(model.dims() + assets_),
        prices_(narrowed<Real>(model.spots)) {
    prices_.resize(motion_.size());
  }

  void build(const Walk& walk) {
    std::uint32_t dim = 0;
    for (const BridgeStep& step : model_.bridge) {
      for (std::size_t asset = 0; asset < assets_; ++asset) {
        const auto part = [&](std::size_t point, double weight) {
          return weight == 0 ? 0 : static_cast<Real>(weight) * motion_[point * assets_ + asset];
        };
        motion_[step.target * assets_ + asset] =
            part(step.left, step.left_weight) + part(step.right, step.right_weight) +
            static_cast<Real>(step.deviation) * normal_quantile<Real>(walk.unit(dim++));
      }
    }
    for (std::size_t before = 0; before < volatilities_.size(); before += assets_) {
      for (std::size_t asset = 0; asset < assets_; ++asset) {
        Real moved = 0;
        for (std::size_t other = 0; other < assets_; ++other) {
          moved += factor_[asset * assets_ + other] * (motion_[before + assets_ + other] - motion_[before + other]);
        }
        const std::size_t cell = before + asset;
        prices_[cell + assets_] = prices_[cell] * std::exp(volatilities_[cell] * moved + drifts_[cell]);
      }
    }
  }

  [[nodiscard]] double payoff(const Option& option) const {
    double total = 0;
    double level = 0;
    bool is_touched = false;
    const Barrier barrier = option.barrier.value_or(Barrier{Knock::down_and_out, -HUGE_VAL});
    const bool is_down = barrier.knock == Knock::down_and_out || barrier.knock == Knock::down_and_in;
    for (std::size_t date = 1; date <= model_.dates(); ++date) {
      level = price(date, 0) * option.weights[0];
      for (std::size_t asset = 1; asset < assets_; ++asset) {
        const double part = price(date, asset) * option.weights[asset];
        level = option.underlying == Underlying::basket     ? level + part
                : option.underlying == Underlying::worst_of ? std::min(level, part)
                                                            : std::max(level, part);
      }
      is_touched = is_touched || (is_down ? level <= barrier.level : level >= barrier.level);
      total += option.average == Average::geometric ? std::log(level) : level;
    }
    if (option.average != Average::none) {
      level = option.average == Average::geometric ? std::exp(total / model_.dates()) : total / model_.dates();
    }
    const bool pays = is_touched == (barrier.knock == Knock::down_and_in || barrier.knock == Knock::up_and_in);
    const double gain = option.right == Right::call ? level - option.strike : option.strike - level;
    return pays ? model_.discounts.back() * option.quantity * std::max(gain, 0.0) : 0;
  }

  /// `call_dates` are the numbers of the calls' dates.
  [[nodiscard]] double payoff(const Autocallable& note, const std::vector<std::size_t>& call_dates) const {
    double worst = 0;
    bool is_touched = false;
    for (std::size_t date = 1, call = 0; date <= model_.dates(); ++date) {
      worst = HUGE_VAL;
      for (std::size_t asset = 0; asset < assets_; ++asset) {
        worst = std::min(worst, price(date, asset) / note.references[asset]);
      }
      if (call < call_dates.size() && call_dates[call] == date) {
        const Call& terms = note.calls[call++];
        if (worst >= terms.trigger) {
          return model_.discounts[date] * note.notional * (1 + terms.coupon);
        }
      }
      is_touched = worst <= note.barrier || (is_touched && note.watch == Watch::on_every_date);
    }
    return model_.discounts.back() * note.notional * (note.final_coupon + (is_touched ? std::min(worst, 1.0) : 1));
  }

 private:
  [[nodiscard]] double price(std::size_t date, std::size_t asset) const { return prices_[date * assets_ + asset]; }

  const Model& model_;
  std::size_t assets_;
  std::vector<Real> factor_, volatilities_, drifts_, motion_, prices_;
};

}  // namespace

template <class Real>
double mean_payoff(const Model& model, const Contract& contract, const PointSet& points, std::uint32_t replica,
                   std::uint64_t first_point, std::uint64_t end_point) {
  const auto* const note = std::get_if<Autocallable>(&contract);
  std::vector<std::size_t> call_dates;
  for (std::size_t k = 0; note != nullptr && k < note->calls.size(); ++k) {
    call_dates.push_back(date_at(model.setting().dates, note->calls[k].date));
  }
  Walk walk(points, replica);
  Paths<Real> paths(model);
  double sum = 0;
  for (std::uint64_t point = 0; point < end_point; ++point, walk.advance()) {
    if (point >= first_point) {
      paths.build(walk);
      sum += note != nullptr ? paths.payoff(*note, call_dates) : paths.payoff(std::get<Option>(contract));
    }
  }
  return sum / static_cast<double>(end_point - first_point);
}

template double mean_payoff<float>(const Model&, const Contract&, const PointSet&, std::uint32_t, std::uint64_t,
                                   std::uint64_t);
template double mean_payoff<double>(const Model&, const Contract&, const PointSet&, std::uint32_t, std::uint64_t,
                                    std::uint64_t);

}  // namespace warpdice::pricing::reference
