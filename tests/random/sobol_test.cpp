// Sobol points: against Boost's generator, on every back end, and the properties of the scrambling.
#include <boost/random/sobol.hpp>
#include <set>

#include "tests/support/fits.hpp"
#include "tests/support/known_answers.hpp"

namespace warpdice::testing {
namespace {

Sobol scrambled(const Device& device, std::size_t dims, std::uint64_t seed, std::uint64_t stream = 0) {
  Sobol sobol(device, dims);
  sobol.scramble(Seed{seed}, Stream{stream});
  return sobol;
}

template <class Real>
std::vector<Real> points(const Sobol& sobol, std::size_t count, std::uint64_t first = 0) {
  Buffer<Real> out(sobol.device(), count * sobol.dims());
  sobol.fill(out, first);
  return out.to_vector();
}

class SobolFill : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(SobolFill);

TEST_P(SobolFill, GivesBoostsPointsInEveryDimension) {
  const Sobol sobol(device(), Sobol::kMaxJoeKuoDims);
  EXPECT_EQ(points<double>(sobol, 1), std::vector<double>(sobol.dims(), 0));
  for (const std::uint64_t first : {1ULL, (1ULL << 32) - 20, 0xaaaaaaaaaaaaaaaaULL}) {
    boost::random::sobol theirs(sobol.dims());
    // Boost leaves out the origin.
    theirs.seed(first - 1);
    std::vector<double> expected(40 * sobol.dims());
    std::ranges::generate(expected, [&] { return static_cast<double>(theirs() >> 12) * 0x1p-52; });
    EXPECT_TRUE(same_bits(points<double>(sobol, 40, first), expected));
  }
}

template <class Real>
void expect_random_access(const Sobol& sobol, kernel::Sobol view, std::uint64_t first, std::size_t count,
                          std::size_t shift) {
  for (const bool as_normals : {false, true}) {
    std::vector<Real> expected(shift + count * view.dims() + 200, 77);
    Buffer<Real> buffer(sobol.device(), expected);
    const Span<Real> out = buffer.span().subspan(shift, count * view.dims());
    as_normals ? sobol.fill_normal(out, first) : sobol.fill(out, first);
    for (std::size_t k = 0; k < out.size(); ++k) {
      const std::uint64_t index = first + k / view.dims();
      expected[shift + k] =
          as_normals ? view.normal<Real>(index, k % view.dims()) : view.uniform<Real>(index, k % view.dims());
    }
    EXPECT_TRUE(same_bits(buffer.to_vector(), expected)) << view.dims() << " dims from " << first;
  }
}

TEST_P(SobolFill, MatchesRandomAccess) {
  in_both_precisions([&]<class Real>(Real) {
    for (const std::size_t dims : {1, 3, 32, 130}) {
      for (const bool scramble : {false, true}) {
        const Sobol sobol = scramble ? scrambled(device(), dims, 5) : Sobol(device(), dims);
        const Sobol on_host = scramble ? scrambled(Device::cpu(), dims, 5) : Sobol(Device::cpu(), dims);
        expect_random_access<Real>(sobol, on_host.view(), 0, 50000 / dims, 0);
        expect_random_access<Real>(sobol, on_host.view(), (1ULL << 33) - 77, 200, 1);
        expect_random_access<Real>(sobol, on_host.view(), ~0ULL - 2, 3, 2);
      }
    }
  });
}

TEST_P(SobolFill, TheScrambledBitsStayAsTheyAre) {
  EXPECT_EQ(digest(points<float>(scrambled(device(), 7, 1, 2), 1000, 5)), 0x6c9e6e2c4c5f099aU);
  EXPECT_EQ(digest(points<double>(scrambled(device(), 7, 1, 2), 1000, 5)), 0x9e011d992d3f5180U);
}

TEST(Sobol, TakesTheCallersDirections) {
  const std::vector<std::uint64_t> directions{4, 2, 1, 4, 6, 5};
  const Sobol own(Device::cpu(), directions, 3);
  EXPECT_EQ(points<float>(own, 8), points<float>(Sobol(Device::cpu(), 2), 8));
  EXPECT_TRUE(refuses([&] { points<float>(own, 2, 7); }, "has 2^3 points"));
  EXPECT_TRUE(refuses([&] { Sobol(Device::cpu(), directions, 2); }, "below 2^2, got 4"));
  EXPECT_TRUE(refuses([&] { Sobol(Device::cpu(), directions, 4); }, "4 direction numbers for each"));
  EXPECT_TRUE(refuses([&] { Sobol(Device::cpu(), 3668); }, "from 1 to 3667"));
  std::vector<float> three(3);
  EXPECT_TRUE(refuses([&] { own.fill(three); }, "whole rows of 2"));
}

TEST(Scrambling, NeverGivesZeroOrOneInF32) {
  // These fill every cell of 2^-24, the first and the last too.
  const auto [least, most] = std::ranges::minmax(points<float>(scrambled(Device::cpu(), 1, 1), 1 << 24));
  EXPECT_EQ(least, 0x1p-24F);
  EXPECT_EQ(most, 1 - 0x1p-24F);
}

TEST(Scrambling, KeepsOnePointInEachBoxAndTheDigitsOfF64InF32) {
  const Sobol sobol = scrambled(Device::cpu(), 2, 9);
  const auto wide = points<double>(sobol, 1024, 1024);
  for (int bits = 0; bits <= 10; ++bits) {
    std::set<std::pair<int, int>> boxes;
    for (std::size_t k = 0; k < wide.size(); k += 2) {
      boxes.emplace(static_cast<int>(wide[k] * (1 << bits)), static_cast<int>(wide[k + 1] * (1024 >> bits)));
    }
    EXPECT_EQ(boxes.size(), 1024);
  }
  EXPECT_NEAR(points<float>(sobol, 1, 1030)[1], wide[13], 0x1p-24);
}

TEST(Scrambling, GivesTwoPointsIndependentDigitsAfterTheirFirstDifference) {
  // Points 0 and 3 are 0 and 1/4: they differ in the second digit.
  std::vector<double> cells(256);
  for (std::uint64_t stream = 0; stream < 20000; ++stream) {
    const auto x = points<double>(scrambled(Device::cpu(), 1, 1, stream), 4);
    ASSERT_EQ(static_cast<int>(4 * x[0]) ^ static_cast<int>(4 * x[3]), 1);
    ++cells[static_cast<int>(32 * x[0]) * 8 + static_cast<int>(32 * x[3]) % 8];
  }
  EXPECT_GT(evenness(cells), kPasses);
}

TEST(Scrambling, HasOwensVariance) {
  // The mean of x over n points, one in each cell and independent within it, has a variance of 1 / (12 n^3).
  constexpr int kPoints = 64;
  constexpr int kReplicas = 20000;
  double sum = 0;
  for (std::uint64_t seed = 0; seed < kReplicas; ++seed) {
    const auto x = points<double>(scrambled(Device::cpu(), 1, seed), kPoints);
    sum += std::pow(std::accumulate(x.begin(), x.end(), 0.0) / kPoints - 0.5, 2);
  }
  EXPECT_NEAR(sum / kReplicas * 12 * std::pow(kPoints, 3), 1, 0.1);
}

}  // namespace
}  // namespace warpdice::testing
