// The proofs of the periods, and the search that uses the same code.
#include "engines/warp/period.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include "engines/catalogue.hpp"
#include "engines/warp/search.hpp"
#include "tests/engines/warp_reference.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using engines::Polynomial;

TEST(Period, EveryEngineHasAFullOne) {
  for (const WarpParameters& engine : kAllWarpEngines) {
    EXPECT_TRUE(engines::has_full_period(engine)) << engines::name_of(engine);
  }
}

TEST(Period, ThePolynomialsAreTheKnownOnes) {
  for (const std::string& line : known_answer_lines("warp_polynomials.txt")) {
    const std::size_t space = line.find(' ');
    Polynomial expected = 1;
    for (const char digit : line.substr(space + 1)) {
      expected = (expected << 4) | Polynomial(std::stoul(std::string(1, digit), nullptr, 16));
    }
    EXPECT_EQ(engines::polynomial_of(*engines::engine_named(line.substr(0, space)).warp), expected);
  }
}

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// Miller and Rabin's test. Base 2 alone would pass every Fermat number.
bool is_probable_prime(const Integer& n) {
  const auto twos = lsb(n - 1);
  return std::ranges::all_of(std::array{3, 5, 7, 11, 13, 17, 19, 23}, [&](int base) {
    Integer x = powm(Integer(base), (n - 1) >> twos, n);
    bool passes = x == 1 || n == base;
    for (unsigned k = 0; k < twos; ++k, x = x * x % n) {
      passes = passes || x == n - 1;
    }
    return passes;
  });
}

TEST(Period, TheFactorsArePrimeAndComplete) {
  EXPECT_FALSE(is_probable_prime((Integer(1) << 128) + 1));
  for (const unsigned bits : {256, 512, 1024, 2048}) {
    Integer product = 1;
    for (const engines::Natural& digits : engines::prime_factors_of_all_ones(bits)) {
      Integer prime;
      import_bits(prime, digits.rbegin(), digits.rend());
      EXPECT_TRUE(is_probable_prime(prime));
      product *= prime;
    }
    EXPECT_TRUE(product == (Integer(1) << bits) - 1);
  }
}

/// The polynomial of every stride-th bit of an engine's sequence, whose roots have their order divided by gcd.
Polynomial decimated(const WarpParameters& engine, std::size_t stride) {
  WordList state(engine.state_words(), ~0U);
  std::vector<bool> bits;
  while (bits.size() < std::size_t{2} * engines::state_bits(engine)) {
    bits.push_back(state[0] % 2 == 1);
    stepped(engine, state, stride);
  }
  return engines::minimal_polynomial(bits);
}

TEST(Period, AnIrreduciblePolynomialOfSmallerOrderIsNotPrimitive) {
  for (const std::size_t factor : {3, 5, 17, 257, 641}) {
    const Polynomial polynomial = decimated(kWarp8, factor);
    EXPECT_EQ(engines::degree_of(polynomial), 256);
    EXPECT_FALSE(engines::is_primitive(polynomial)) << factor;
  }
  EXPECT_TRUE(engines::is_primitive(decimated(kWarp8, 7)));
}

TEST(Period, AProductOfLargeFactorsIsNotPrimitive) {
  const Polynomial first = decimated(kWarp8, 1);
  const Polynomial second = decimated(kWarp8, 7);
  Polynomial product;
  for (std::size_t k = 0; k <= 256; ++k) {
    product ^= first[k] ? second << k : Polynomial();
  }
  EXPECT_FALSE(engines::is_primitive(product));
  EXPECT_TRUE(engines::share_a_factor(product, second));
  EXPECT_FALSE(engines::share_a_factor(first, second));
}

TEST(Search, ASeedAlwaysFindsTheSameEngine) {
  EXPECT_EQ(engines::search(8, Seed{1}).engine, kWarp8);
  EXPECT_EQ(engines::search(16, Seed{1}).engine, kWarp16);
  const engines::Finding found = engines::search(32, Seed{2});
  EXPECT_EQ(found.engine.lanes, 32);
  EXPECT_TRUE(engines::has_full_period(found.engine));
}

}  // namespace
}  // namespace warpdice::testing
