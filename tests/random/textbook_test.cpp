// The recipe of docs/reference/bits.md, written out again with the papers' formulas and the C library's
// maths. It shares only the Philox engine with the samplers, so the known answers pin the right values.
#include <cmath>
#include <numbers>

#include "random/catalogue.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using Wide = long double;

template <class Real>
class Textbook {
 public:
  Textbook(const Case& what, Position position) : what_(what), position_(position) {}

  [[nodiscard]] Wide value(std::uint64_t index) const {
    const Wide first = static_cast<Real>(what_.given[0]);
    const Wide second = static_cast<Real>(what_.given[1]);
    constexpr int kDigits = std::numeric_limits<Real>::digits;
    switch (what_.id) {
      case Id::uniform:
        return first +
               (second - first) * std::ldexp(static_cast<Wide>(word(0, 0, index) >> (kBits - kDigits)), -kDigits);
      case Id::normal:
        return first + second * normal(0, index);
      case Id::exponential:
        return -first * std::log1p(-unit(word(0, 0, index)));
      case Id::gamma:
        return second * std::exp(log_gamma(first, index));
      case Id::log_gamma:
        return std::log(second) + log_gamma(first, index);
      case Id::cauchy:
        return first + second * sign(word(0, 0, index)) * std::tan(kQuarterTurn * unit(word(0, 0, index)));
      case Id::laplace:
        return first + second * sign(word(0, 0, index)) * std::log1p(-unit(word(0, 0, index)));
      case Id::lognormal:
        return std::exp(first + second * normal(0, index));
      case Id::standard_t:
        return std::sqrt(first * (std::pow(1 - unit(word(0, 0, index)), -2 / first) - 1)) *
               std::sin(angle(word(1, 0, index)));
      default:
        return second * std::pow(-std::log1p(-unit(word(0, 0, index))), 1 / first);
    }
  }

 private:
  static constexpr int kBits = 8 * sizeof(Real);
  static constexpr Wide kQuarterTurn = std::numbers::pi_v<Wide> / 2;
  static constexpr int kUnitBits = kBits == 32 ? 31 : 52;

  [[nodiscard]] std::uint64_t word(std::uint64_t sub_draw, std::uint64_t attempt, std::uint64_t index) const {
    const auto kind = static_cast<std::uint64_t>(random::catalogue()[static_cast<std::size_t>(what_.id)].sampler.kind);
    const std::uint64_t block = kind + (kBits << 16) + ((sub_draw / 2) << 32);
    Philox hash(Seed{position_.seed}, Stream{attempt + (0x77640001ULL << 32)}, 4 * block + 2 * (sub_draw % 2));
    const std::uint64_t key_low = hash();
    Philox engine(Seed{key_low + (std::uint64_t{hash()} << 32)}, Stream{position_.stream}, index * (kBits / 32));
    const std::uint64_t low = engine();
    return kBits == 32 ? low : low + (std::uint64_t{engine()} << 32);
  }

  static Wide unit(std::uint64_t word) {
    return std::ldexp(static_cast<Wide>(word % (1ULL << kUnitBits)) + 0.5L, -kUnitBits);
  }
  static Wide sign(std::uint64_t word) { return word >> (kBits - 1) == 0 ? 1 : -1; }

  [[nodiscard]] Wide normal(std::uint64_t attempt, std::uint64_t index) const {
    const std::uint64_t radius_word = word(0, attempt, index - index % 2);
    const std::uint64_t angle_word = word(0, attempt, index - index % 2 + 1);
    const Wide radius = std::sqrt(-2 * std::log(unit(radius_word)));
    return index % 2 == 0 ? sign(radius_word) * radius * std::cos(angle(angle_word))
                          : radius * std::sin(angle(angle_word));
  }

  static Wide angle(std::uint64_t word) {
    return kQuarterTurn *
           (kBits == 32 ? std::ldexp(static_cast<std::int32_t>(word) + 0.5L, -31) : sign(word) * unit(word));
  }

  [[nodiscard]] Wide log_gamma(Wide shape, std::uint64_t index) const {
    const Wide d = (shape < 1 ? shape + 1 : shape) - 1.0L / 3;
    for (std::uint64_t attempt = 0;; ++attempt) {
      const Wide z = normal(attempt, index);
      const Wide v = std::pow(1 + z / std::sqrt(9 * d), 3);
      const Wide log_u = std::log(unit(word(1, attempt, index)));
      if (const Wide h = z * z / 2 + d - d * v + d * std::log(v); v > 0 && log_u < h) {
        return std::log(d * v) + (shape < 1 ? (log_u - h) / shape : 0);
      }
    }
  }

  Case what_;
  Position position_;
};

TEST(Textbook, AgreesWithTheSamplersUpToRounding) {
  const Position position{.seed = 0xfedcba9876543210, .stream = 0x1234567800000005, .offset = (1ULL << 34) - 3001};
  in_both_precisions([&]<class Real>(Real) {
    for (const Case what :
         {Case{Id::uniform, -1, 3}, Case{Id::normal, 1, 2}, Case{Id::exponential, 3}, Case{Id::gamma, 0.3, 2},
          Case{Id::gamma, 1, 1}, Case{Id::gamma, 2, 1.25}, Case{Id::gamma, 200, 0.01}, Case{Id::log_gamma, 0.3, 5},
          Case{Id::log_gamma, 7, 1}, Case{Id::cauchy, 1, 2}, Case{Id::laplace, 1, 2}, Case{Id::lognormal, 1, 0.5},
          Case{Id::standard_t, 2.5}, Case{Id::weibull, 1.5, 2}}) {
      const Textbook<Real> textbook(what, position);
      const std::vector<Real> values = filled<Real>(Device::cpu(), distribution_of(what), position, 6000);
      for (std::size_t k = 0; k < values.size(); ++k) {
        const Wide expected = textbook.value(position.offset + k);
        // A small radius magnifies the rounding of its uniform.
        ASSERT_LE(std::abs(values[k] - expected), 300 * std::numeric_limits<Real>::epsilon() * (1 + std::abs(expected)))
            << what << ", element " << k;
      }
    }
  });
}

}  // namespace
}  // namespace warpdice::testing
