// The engine `mwc` beside arithmetic on large integers, and its samplers beside their distributions.
#include <boost/multiprecision/cpp_int.hpp>
#include <random>
#include <set>

#include "tests/engines/mwc_draws.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/known_answers.hpp"

namespace warpdice::testing {
namespace {

using Large = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;
using MwcWords = std::vector<std::uint32_t>;

constexpr std::uint32_t kPublishedMultiplier = 3487286589U;
constexpr std::uint64_t kPublishedSpacing = 0x4f1bbcdcbfa53e0a;

Large mwc_modulus() { return (Large(kPublishedMultiplier) << 96) - 1; }
Large mwc_period() { return mwc_modulus() / 2; }

Large residue_of(const kernel::Mwc& rng) {
  std::array<std::uint32_t, 4> words{};
  rng.save(words.data(), 0);
  Large residue;
  import_bits(residue, words.rbegin(), words.rend());
  return residue;
}

kernel::Mwc with_residue(const Large& residue) {
  MwcWords words;
  export_bits(residue, std::back_inserter(words), 32, false);
  words.resize(4);
  return {words.data(), 0};
}

Large after_words(const Large& residue, const Large& words) {
  const Large inverse_of_base = Large(kPublishedMultiplier) << 64;
  return residue * Large(powm(inverse_of_base, words, mwc_modulus())) % mwc_modulus();
}

/// The test of Lucas, Lehmer and Riesel for n = odd * 2^twos - 1. If the last term is 0, every prime factor of n is 1
/// or -1 modulo 2^twos, and so is above the root of n.
bool is_proved_prime(std::uint32_t odd, unsigned twos) {
  const Large n = (Large(odd) << twos) - 1;
  for (int start = 3; start < 40; ++start) {
    // Terms k and k + 1 of Lucas's sequence V, for the leading bits k of `odd`.
    Large term = 2;
    Large next = start;
    for (int bit = 31; bit >= 0; --bit) {
      const Large middle = (term * next + n - start) % n;
      const bool is_set = ((odd >> bit) & 1U) != 0;
      term = is_set ? middle : (term * term + n - 2) % n;
      next = is_set ? (next * next + n - 2) % n : middle;
    }
    for (unsigned k = 2; k < twos; ++k) {
      term = (term * term + n - 2) % n;
    }
    if (term == 0) {
      return true;
    }
  }
  return false;
}

TEST(Mwc, ThePeriodIsProved) {
  EXPECT_TRUE(is_proved_prime(1, 127));
  EXPECT_FALSE(is_proved_prime(1, 101));
  EXPECT_FALSE(is_proved_prime(kPublishedMultiplier + 2, 96));
  // The modulus and the period are prime, so a factor other than 1 whose power is 1 has exactly that order.
  EXPECT_TRUE(is_proved_prime(kPublishedMultiplier, 96));
  EXPECT_TRUE(is_proved_prime(kPublishedMultiplier, 95));
  EXPECT_NE(after_words(1, 1), 1);
  EXPECT_EQ(after_words(1, mwc_period()), 1);
  // All generators of a seed fit in it.
  EXPECT_LT(Large(kPublishedSpacing) << 64, mwc_period());
  EXPECT_GT(kPublishedSpacing, std::uint64_t{1} << 62);
}

TEST(Mwc, StepsAndSkipsDivideTheResidue) {
  std::mt19937_64 random(1);
  std::vector<Large> residues;
  // Residues near powers of the base, and their negatives, make the longest chains of carries.
  for (const unsigned bits : {1, 32, 64, 96, 127}) {
    for (const Large& near : {(Large(1) << bits) - 1, Large(1) << bits}) {
      residues.insert(residues.end(), {near, mwc_modulus() - near});
    }
  }
  std::generate_n(std::back_inserter(residues), 100, [&] { return residue_of(kernel::Mwc(Seed{random()})); });
  for (const Large& residue : residues) {
    kernel::Mwc rng = with_residue(residue);
    const Large next = after_words(residue, 1);
    EXPECT_EQ(rng(), ((next >> 96) ^ (next >> 64)) & 0xffffffffU);
    EXPECT_EQ(residue_of(rng), next);
    for (const std::uint64_t words : {0UL, 1UL, 4UL, random(), ~0UL}) {
      rng = with_residue(residue);
      rng.discard(words);
      EXPECT_EQ(residue_of(rng), after_words(residue, words));
      // This skip ends at the awkward residue.
      rng = with_residue(after_words(residue, mwc_period() - words));
      rng.discard(words);
      EXPECT_EQ(residue_of(rng), residue);
    }
  }
}

TEST(Mwc, TheGeneratorsOfASeedAreSpacedOut) {
  const Large start = residue_of(kernel::Mwc(Seed{5}));
  for (const std::uint64_t stream : {0UL, 1UL, 0xffffffffUL}) {
    for (const std::uint64_t number : {0UL, 1UL, 1000UL, 0xffffffffUL}) {
      EXPECT_EQ(residue_of(kernel::Mwc(Seed{5}, Stream{stream}, number)),
                after_words(start, Large((stream << 32) + number) * kPublishedSpacing));
    }
  }
  const std::set<Large> starts{start, residue_of(kernel::Mwc(Seed{5 + (1UL << 32)})),
                               residue_of(kernel::Mwc(Seed{5}, Stream{1UL << 32})),
                               residue_of(kernel::Mwc(Seed{5}, Stream{}, 1UL << 32))};
  EXPECT_EQ(starts.size(), 4U);
}

/// Two generators would be correlated if their residues were in a ratio u / v of small integers.
TEST(Mwc, NeighbouringGeneratorsAreInNoSmallRatio) {
  const auto smallest_ratio = [](Large factor) {
    // Euclid's algorithm passes through the best approximations.
    Large best = mwc_modulus();
    for (Large before = mwc_modulus(), v_before = 0, v = 1; factor != 0;) {
      best = std::min(best, std::max(factor, v));
      v = std::exchange(v_before, v) + before / factor * v;
      factor = std::exchange(before, factor) % factor;
    }
    return best;
  };
  EXPECT_EQ(smallest_ratio(after_words(3, 1)), Large(1) << 32);
  for (const Large& gap : {Large(kPublishedSpacing), Large(kPublishedSpacing) << 32}) {
    for (int apart = 1; apart <= 1024; ++apart) {
      EXPECT_GT(smallest_ratio(after_words(1, gap * apart)), Large(1) << 55) << apart;
    }
  }
}

/// Returns whether there was a test of fit. A distribution with nearly all its mass at one value has none.
template <class T>
bool expect_mwc_to_fit(const Case& what) {
  std::vector<ParameterOf<T>> values(30000);
  kernel::Mwc rng(Seed{3});
  KernelCase<T>(what).visit([&](const auto& distribution) {
    std::ranges::generate(values, [&] { return static_cast<ParameterOf<T>>(rng.draw(distribution)); });
  });
  const double p = p_value(what, values);
  EXPECT_FALSE(p < kPasses) << what;
  return p >= kPasses;
}

TEST(Mwc, EveryDistributionFits) {
  std::set<Id> tested;
  for (const std::vector<Case>& cases : {real_cases(), integer_cases()}) {
    for (const Case& what : cases) {
      if (is_integer(what.id) ? expect_mwc_to_fit<std::int64_t>(what) : expect_mwc_to_fit<float>(what)) {
        tested.insert(what.id);
      }
    }
  }
  EXPECT_EQ(tested.size(), std::size(kDistributionNames));
}

TEST(Mwc, DrawsAndTheirNeighboursFitInF64) {
  kernel::Mwc rng(Seed{4});
  const double alpha[]{0.5, 0.25, 0.125};
  const double p[]{0.2, 0.5, 0.3};
  const double colors[]{100, 200, 300};
  const MultivariateNormal vectors(Device::cpu(), std::vector<double>{0, 0}, std::vector<double>{1, 0.5, 0.5, 1});
  std::array<std::vector<double>, 5> values;
  for (int k = 0; k < 30000; ++k) {
    const double first = rng.draw(kernel::Normal<double>());
    values[0].push_back(3 * first + 4 * rng.draw(kernel::Normal<double>()));
    double parts[3];
    rng.draw(kernel::Dirichlet<double>(alpha, 3), parts);
    values[1].push_back(parts[1]);
    rng.draw(vectors.view<double>(), parts);
    values[2].push_back(parts[0] - parts[1]);
    int counts[3];
    rng.draw(kernel::Multinomial<int>(100, p, 3), counts);
    values[3].push_back(counts[0]);
    rng.draw(kernel::MultivariateHypergeometric<int>(colors, 3, 90), counts);
    values[4].push_back(counts[1]);
  }
  EXPECT_GT(p_value(Case{Id::normal, {0, 5}}, values[0]), kPasses);
  EXPECT_GT(p_value(Case{Id::beta, {0.25, 0.625}}, values[1]), kPasses);
  EXPECT_GT(p_value(Case{Id::normal, {0, 1}}, values[2]), kPasses);
  EXPECT_GT(p_value(Case{Id::binomial, {100, 0.2}}, values[3]), kPasses);
  EXPECT_GT(p_value(Case{Id::hypergeometric, {200, 400, 90}}, values[4]), kPasses);
}

TEST(Mwc, AFillGivesTheValuesOfSingleDraws) {
  kernel::Mwc filling(Seed{6});
  kernel::Mwc drawing = filling;
  const auto compare = [&](const auto& distribution) {
    float values[3];
    filling.fill(values, distribution);
    for (const float value : values) {
      EXPECT_TRUE(same_bits<float>({value}, {drawing.draw(distribution)}));
    }
  };
  for (int k = 0; k < 300; ++k) {
    compare(kernel::Normal<float>());
    compare(kernel::Gamma<float>(k % 2 == 0 ? 1 : 0.5));
    compare(kernel::Gamma<float>(-1));
  }
  EXPECT_EQ(filling(), drawing());
  EXPECT_TRUE(std::isnan(drawing.draw(kernel::Gamma<float>(-1))));
}

TEST(Mwc, TheBitsStayAsTheyAre) {
  const auto [values, states] = mixed_draws_on_host(500, Categorical(Device::cpu(), kMixedWeights).view());
  EXPECT_EQ(digest(values), 0xa5d02572d726c01dU);
  EXPECT_EQ(digest(states), 0x73647dcf3511d7ffU);
  EXPECT_EQ(kernel::Mwc(Seed{1})(), 4023556473U);
  EXPECT_EQ(kernel::Mwc(Seed{~0UL}, Stream{3UL << 40}, 5UL << 32)(), 733286747U);
}

class MwcOnDevice : public OnEveryDevice {
 protected:
  /// Two fills, with a skip between them, from `shift` words into a buffer.
  void expect_plain_words(std::size_t count, std::size_t words_each, std::size_t shift) {
    constexpr std::uint64_t kFirst = 0xfffffffe;
    MwcGenerators generators(device(), count, Seed{7}, Stream{2}, kFirst);
    std::vector<kernel::Mwc> plain;
    plain.reserve(count);
    for (std::size_t k = 0; k < count; ++k) {
      plain.emplace_back(Seed{7}, Stream{2}, kFirst + k);
    }
    MwcWords expected(count * words_each + 2 * shift, 9);
    Buffer<std::uint32_t> out(device(), expected);
    for (int round = 0; round < 2; ++round) {
      generators.fill(out.span().subspan(shift, count * words_each));
      generators.discard(12345);
      for (std::size_t k = 0; k < count; ++k) {
        std::generate_n(&expected[shift + k * words_each], words_each, std::ref(plain[k]));
        plain[k].discard(12345);
      }
      EXPECT_TRUE(same_bits(out.to_vector(), expected)) << count << " of " << words_each << " from " << shift;
    }
  }
};
WARPDICE_RUN_ON_EVERY_DEVICE(MwcOnDevice);

TEST_P(MwcOnDevice, FillsGiveThePlainWords) {
  for (const std::size_t words_each : {1, 4, 31, 2047, 2048, 2831, 100003}) {
    expect_plain_words(1, words_each, 4);
    expect_plain_words(3, words_each, 4);
    expect_plain_words(4, words_each, 7);
  }
  expect_plain_words(20001, 36, 0);
  expect_plain_words(1, (1 << 24) + 5, 4);
}

TEST_P(MwcOnDevice, StatesAreSavedAndSkipAnyDistance) {
  MwcGenerators generators(device(), 3, Seed{1});
  generators.discard(Distance::parse("1e50"));
  const MwcGenerators restored = MwcGenerators::restore(device(), generators.save());
  const Buffer<std::uint32_t> states(Device::cpu(), restored.states());
  EXPECT_EQ(residue_of({states.data(), 2}), after_words(residue_of(kernel::Mwc(Seed{1}, {}, 2)), pow(Large(10), 50)));
  EXPECT_NE(MwcGenerators::from_system(device(), 1).save(), MwcGenerators::from_system(device(), 1).save());
  EXPECT_EQ(MwcGenerators::restore(device(), MwcGenerators(device(), 0, Seed{1}).save()).size(), 0U);
}

TEST(Mwc, RefusesWhatItCannotRun) {
  const Device cpu = Device::cpu();
  const auto loads = [&](const MwcWords& words) { return [=] { MwcGenerators::from_words(cpu, words); }; };
  EXPECT_TRUE(refuses(loads({1, 2, 3, 4, 0, 0, 0, 0}), "generator 1"));
  EXPECT_TRUE(refuses(loads({1, 2, 3, kPublishedMultiplier}), "carry"));
  EXPECT_TRUE(refuses(loads({~0U, ~0U, ~0U, kPublishedMultiplier - 1}), "never leave"));
  EXPECT_FALSE(refuses(loads({~1U, ~0U, ~0U, kPublishedMultiplier - 1}), ""));
  EXPECT_TRUE(refuses(loads({1, 2, 3}), "has 4 words"));
  EXPECT_TRUE(refuses([&] { MwcGenerators::restore(cpu, WarpGenerators(cpu, kWarp, 1, Seed{1}).save()); }, "mwc"));
  EXPECT_TRUE(refuses([&] { MwcGenerators(cpu, 2, Seed{1}, {}, ~0UL); }, "2^64 generators"));
  EXPECT_TRUE(refuses([&] { MwcGenerators(cpu, ~0UL, Seed{1}); }, "at most 2^48"));
  MwcWords out(7);
  EXPECT_TRUE(refuses([&] { MwcGenerators(cpu, 2, Seed{1}).fill(out); }, "a multiple of 2 generators"));
}

}  // namespace
}  // namespace warpdice::testing
