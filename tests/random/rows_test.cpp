// Draws that are rows: Dirichlet, multivariate normal and permutations.
#include <map>

#include "tests/support/awkward.hpp"
#include "tests/support/fits.hpp"
#include "tests/support/known_answers.hpp"

namespace warpdice::testing {
namespace {

class Rows : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Rows);

template <class Real, class DistributionOfRow>
std::vector<Real> reference_rows(Position position, std::size_t rows, std::size_t dims,
                                 const DistributionOfRow& distribution_of_row) {
  kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset);
  std::vector<Real> values(rows * dims);
  for (std::size_t row = 0; row < rows; ++row) {
    generator.draw(distribution_of_row(row), &values[row * dims]);
  }
  return values;
}

template <class T>
std::vector<T> column(const std::vector<T>& values, std::size_t dims, std::size_t part) {
  std::vector<T> picked;
  for (std::size_t place = part; place < values.size(); place += dims) {
    picked.push_back(values[place]);
  }
  return picked;
}

const std::vector<double> kMean{1, -2, 3};
const std::vector<double> kCov{1, 0.9, -1, 0.9, 4, 0, -1, 0, 9};

TEST_P(Rows, DirichletMatchesTheReference) {
  in_both_precisions([&]<class Real>(Real) {
    for (const std::vector<Real>& alpha : {std::vector<Real>{2, 0, 0.3}, {0.01, 0.5, 0}}) {
      const Buffer<Real> array(device(), alpha);
      for_awkward_ranges([&](Position position, std::size_t shift, std::size_t rows) {
        const auto expected = reference_rows<Real>(
            position, rows, 3, [&](std::size_t) { return kernel::Dirichlet<Real>(alpha.data(), 3); });
        expect_fill_within(device(), Dirichlet{array}, position, shift, expected, 3);
      });
    }
  });
}

TEST_P(Rows, LongRowsMatchTheReference) {
  in_both_precisions([&]<class Real>(Real) {
    for (const std::size_t dims : {255, 1031, 70001}) {
      for (const double high : {0.05, 3.0}) {
        const std::vector<Real> alpha = reference<Real>({Id::uniform, 0.01, high}, {}, dims);
        const auto expected = reference_rows<Real>({.offset = 5}, 3, dims, [&](std::size_t) {
          return kernel::Dirichlet<Real>(alpha.data(), static_cast<std::uint32_t>(dims));
        });
        expect_fill_within(device(), Dirichlet{Buffer<Real>(device(), alpha)}, {.offset = 5}, 1, expected, dims);
      }
    }
    constexpr std::size_t kDims = 600;
    const std::vector<double> mean = reference<double>({Id::normal, 0, 1}, {}, kDims);
    std::vector<double> cov(kDims * kDims, 0.5);
    for (std::size_t k = 0; k < kDims; ++k) {
      cov[k * (kDims + 1)] = 1;
    }
    const MultivariateNormal on_host(Device::cpu(), mean, cov);
    const auto expected = reference_rows<Real>({}, 3, kDims, [&](std::size_t) { return on_host.view<Real>(); });
    expect_fill_within(device(), MultivariateNormal(device(), mean, cov), {}, 1, expected, kDims);
  });
}

TEST_P(Rows, ManyLongDirichletRowsMatchTheReference) {
  in_both_precisions([&]<class Real>(Real) {
    for (const auto& [rows, dims] : {std::pair<std::size_t, std::size_t>{7, 9}, {150, 33}, {37, 700}}) {
      const Position position{.seed = 9, .stream = 2, .offset = (1ULL << 34) - 3 - dims % 2};
      // Stretches of rows that are drawn as logarithms, with parts that underflow, among others and among zeros.
      std::vector<Real> alpha = reference<Real>({Id::uniform, 0.01, 4}, {}, rows * dims);
      for (std::size_t k = 0; k < alpha.size(); ++k) {
        alpha[k] = k % 11 == 5 ? 0 : k / dims % 5 >= 3 ? alpha[k] / 256 : alpha[k];
      }
      const auto expect = [&, rows = rows, dims = dims](std::span<const Real> given) {
        const auto expected = reference_rows<Real>(position, rows, dims, [&](std::size_t row) {
          return kernel::Dirichlet<Real>(&given[row * dims % given.size()], dims);
        });
        const Buffer<Real> array(device(), Span<const Real>(Device::cpu(), given.data(), given.size()));
        expect_fill_within(device(), Dirichlet{array, dims}, position, 1, expected, dims);
      };
      expect(alpha);
      expect(std::span(alpha).first(dims));
      expect(std::span(alpha).subspan(3 * dims, dims));
      expect(std::vector<Real>(dims, 1));

      alpha[2 * dims + 7] = -1;
      const Buffer<Real> one_row(device(), Span<const Real>(Device::cpu(), &alpha[2 * dims], dims));
      const auto fill_from_one = [&, dims = dims] {
        filled<Real>(device(), Dirichlet{one_row}, {}, 5 * dims);
        device().synchronize();
      };
      EXPECT_TRUE(refuses(fill_from_one, "alpha[7] must be zero, or positive"));
      Buffer<Real> out(device(), alpha.size());
      const Buffer<Real> array(device(), alpha);
      const auto fill = [&, dims = dims] {
        generator_at({}).fill(out, Dirichlet{array, dims});
        device().synchronize();
      };
      EXPECT_TRUE(refuses(fill, "alpha[" + std::to_string(2 * dims + 7) + "] must be zero, or positive"));
      EXPECT_TRUE(same_bits(out.to_vector(), reference_rows<Real>({}, rows, dims, [&, dims = dims](std::size_t row) {
                              return kernel::Dirichlet<Real>(&alpha[row * dims], dims);
                            })));
    }
  });
}

TEST_P(Rows, ManyLongNormalVectorsMatchTheReference) {
  for (const std::size_t dims : {33, 128, 203}) {
    const std::vector<double> mean = reference<double>({Id::normal, 0, 1}, {}, dims);
    const std::vector<double> points = reference<double>({Id::uniform, 0, 9}, {}, dims);
    std::vector<double> cov(dims * dims);
    for (std::size_t k = 0; k < cov.size(); ++k) {
      cov[k] = std::exp(-std::abs(points[k / dims] - points[k % dims]));
    }
    const MultivariateNormal on_host(Device::cpu(), mean, cov);
    const MultivariateNormal on_device(device(), mean, cov);
    in_both_precisions([&]<class Real>(Real) {
      const Position position{.seed = 9, .stream = 2, .offset = (1ULL << 34) - 128 - dims % 4};
      const auto expected =
          reference_rows<Real>(position, 255, dims, [&](std::size_t) { return on_host.view<Real>(); });
      expect_fill_within(device(), on_device, position, 1, expected, dims);
      Buffer<Real> out(device(), expected.size());
      DeviceGenerator(device(), generator_at(position)).fill(out, on_device);
      EXPECT_TRUE(same_bits(out.to_vector(), expected));
    });
  }
}

TEST_P(Rows, DirichletTakesAnAlphaForEachRowAndNamesABadOne) {
  in_both_precisions([&]<class Real>(Real) {
    constexpr std::size_t kRows = 5000;
    std::vector<Real> alpha = reference<Real>({Id::uniform, 0.01, 1.2}, {}, 4 * kRows);
    alpha[40] = 0;
    const auto expected = [&] {
      return reference_rows<Real>({}, kRows, 4,
                                  [&](std::size_t row) { return kernel::Dirichlet<Real>(&alpha[4 * row], 4); });
    };
    expect_fill_within(device(), Dirichlet{Buffer<Real>(device(), alpha), 4}, {}, 1, expected(), 4);

    alpha[402] = NAN;
    Buffer<Real> out(device(), alpha.size());
    const auto fill = [&] {
      const Buffer<Real> array(device(), alpha);
      generator_at({}).fill(out, Dirichlet{array, 4});
      device().synchronize();
    };
    EXPECT_TRUE(refuses(fill, "dirichlet: alpha[402] must be zero, or positive and finite, got nan"));
    EXPECT_TRUE(same_bits(out.to_vector(), expected()));
    std::fill_n(&alpha[400], 4, 0);
    EXPECT_TRUE(refuses(fill, "must not be all zeros, got alpha[400] = 0"));
  });
}

TEST_P(Rows, MultivariateNormalMatchesTheReference) {
  const MultivariateNormal on_host(Device::cpu(), kMean, kCov);
  const MultivariateNormal on_device(device(), kMean, kCov);
  in_both_precisions([&]<class Real>(Real) {
    for_awkward_ranges([&](Position position, std::size_t shift, std::size_t rows) {
      expect_fill_within(device(), on_device, position, shift,
                         reference_rows<Real>(position, rows, 3, [&](std::size_t) { return on_host.view<Real>(); }), 3);
    });
  });
}

template <class T>
std::vector<T> shuffled(Position position, std::size_t rows, std::size_t size) {
  std::vector<T> values(rows * size);
  const std::uint64_t seed = detail::seed_of_part(position.seed, detail::DrawKind::permutation, position.stream);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < size; ++k) {
      values[row * size + k] = static_cast<T>(k);
      std::swap(
          values[row * size + k],
          values[row * size + detail::draw<detail::IntegersSampler, double>({0, k}, seed, position.offset + row, k)]);
    }
  }
  return values;
}

TEST_P(Rows, PermutationsAreThoseOfAPlainShuffle) {
  const Position position{.seed = 3, .stream = 4, .offset = (1ULL << 40) - 5};
  const auto expect = [&]<class T>(T, std::size_t rows, std::size_t size) {
    expect_fill_within(device(), Permutation{size}, position, 1, shuffled<T>(position, rows, size), size);
  };
  expect(std::int64_t{}, 10, 1);
  expect(std::int32_t{}, 3000, 23);
  expect(std::uint8_t{}, 700, 256);
  expect(std::int16_t{}, 9, 20001);
  // A GPU inserts most elements of rows this long, and takes two launches for the first.
  expect(std::int32_t{}, 1, 1100003);
  expect(std::int64_t{}, 2, (1U << 19) + 1);
}

TEST_P(Rows, TheBitsStayAsTheyAre) {
  const Buffer<float> alpha(device(), std::vector<float>{0.5, 0, 3});
  const Buffer<double> small(device(), std::vector{0.01, 0.2});
  EXPECT_EQ(digest(filled<float>(device(), Dirichlet{alpha}, {}, 3000)), 0x35701f0af217068cU);
  EXPECT_EQ(digest(filled<double>(device(), Dirichlet{small}, {}, 3000)), 0xf8dfcc41826155f5U);
  EXPECT_EQ(digest(filled<double>(device(), MultivariateNormal(device(), kMean, kCov), {}, 3000)), 0xe9ca9e182bec1312U);
  EXPECT_EQ(digest(filled<std::int64_t>(device(), Permutation{30}, {}, 3000)), 0x571c11db48dbb345U);
  EXPECT_EQ(digest(filled<std::int64_t>(device(), Categorical(device(), std::vector{0.1, 0.0, 2.0, 0.7}), {}, 3000)),
            0x16c2b241ffae6006U);
}

TEST(Permutation, EveryOrderOfAFewIsAsLikely) {
  for (const std::size_t size : {2, 3, 5}) {
    const auto values = filled<std::int8_t>(Device::cpu(), Permutation{size}, {}, size * 600000);
    std::map<std::vector<std::int8_t>, double> seen;
    for (auto row = values.begin(); row != values.end(); row += static_cast<std::ptrdiff_t>(size)) {
      ++seen[{row, row + static_cast<std::ptrdiff_t>(size)}];
    }
    std::vector<double> counts;
    std::ranges::transform(seen, std::back_inserter(counts), [](const auto& entry) { return entry.second; });
    EXPECT_EQ(counts.size(), std::lround(std::tgamma(size + 1)));
    EXPECT_GT(evenness(counts), kPasses);
  }
}

TEST(Dirichlet, EachPartIsBetaAndRowsAddUpToOne) {
  in_both_precisions([&]<class Real>(Real) {
    for (const std::vector<Real>& alpha :
         {std::vector<Real>{1e-3, 1e-3, 1e-3}, {0.2, 3, 1e4}, {0.5, 0.9, 0.1}, {1, 1, 1}}) {
      const auto values = filled<Real>(Device::cpu(), Dirichlet{alpha}, {}, 3000000);
      for (std::size_t part = 0; part < 3; ++part) {
        const auto reference =
            statistics::beta_distribution(alpha[part], double{alpha[(part + 1) % 3]} + alpha[(part + 2) % 3]);
        EXPECT_GT(p_value(reference, column(values, 3, part)), kPasses) << alpha[0] << ", part " << part;
      }
      for (std::size_t row = 0; row < values.size(); row += 3) {
        ASSERT_NEAR(double{values[row]} + values[row + 1] + values[row + 2], 1,
                    2 * std::numeric_limits<Real>::epsilon());
      }
    }
  });
  const std::vector<float> many(100000, 1);
  const auto row = filled<float>(Device::cpu(), Dirichlet{many}, {}, many.size());
  EXPECT_NEAR(std::accumulate(row.begin(), row.end(), 0.0), 1, 2e-7);
}

TEST(Dirichlet, TinyConcentrationsGiveAVertexAndNeverTheMiddle) {
  for (const float concentration : {1e-3F, 1e-36F}) {
    const std::vector<float> alpha(3, concentration);
    const auto values = filled<float>(Device::cpu(), Dirichlet{alpha}, {}, 30000);
    EXPECT_GT(std::ranges::count_if(values, [](float x) { return x > 0.99; }), 9850);
    EXPECT_LT(std::ranges::count_if(values, [](float x) { return std::abs(x - 1.0 / 3) < 1e-3; }), 3);
  }
}

TEST(Dirichlet, AZeroConcentrationGivesExactZeros) {
  const std::vector<double> alpha{0.09, 0.085, 0, 0, 0};
  const auto values = filled<double>(Device::cpu(), Dirichlet{alpha}, {}, 500000);
  for (const std::size_t part : {2, 3, 4}) {
    EXPECT_TRUE(same_bits(column(values, 5, part), std::vector<double>(100000, 0)));
  }
  EXPECT_GT(p_value(statistics::beta_distribution(0.09, 0.085), column(values, 5, 0)), kPasses);
}

TEST(MultivariateNormal, EveryProjectionIsNormal) {
  const auto values = filled<double>(Device::cpu(), MultivariateNormal(Device::cpu(), kMean, kCov), {}, 3000000);
  for (const std::array<double, 3>& weights :
       {std::array<double, 3>{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, -1, 0}, {3, 0, 1}, {0, 3, 2}}) {
    std::vector<double> projected(values.size() / 3);
    for (std::size_t k = 0; k < values.size(); ++k) {
      projected[k / 3] += weights[k % 3] * values[k];
    }
    double variance = 0;
    for (std::size_t k = 0; k < 9; ++k) {
      variance += weights[k / 3] * kCov[k] * weights[k % 3];
    }
    const double mean = std::inner_product(weights.begin(), weights.end(), kMean.begin(), 0.0);
    EXPECT_GT(p_value({Id::normal, mean, std::sqrt(variance)}, projected), kPasses);
  }
}

TEST(MultivariateNormal, ASingularCovarianceKeepsValuesInItsPlane) {
  // The third is the sum of the first two, and the last is constant.
  const std::vector<double> cov{0.3, 0.1, 0.4, 0, 0.1, 0.7, 0.8, 0, 0.4, 0.8, 1.2, 0, 0, 0, 0, 0};
  const auto values =
      filled<double>(Device::cpu(), MultivariateNormal(Device::cpu(), std::vector<double>{0, 0, 0, 7}, cov), {}, 4000);
  for (std::size_t row = 0; row < values.size(); row += 4) {
    ASSERT_NEAR(values[row] + values[row + 1], values[row + 2], 1e-14);
    ASSERT_EQ(values[row + 3], 7);
  }
}

TEST(MultivariateNormal, BadParametersAreNamed) {
  const std::vector<double> mean{0, 0};
  const std::vector<std::pair<std::vector<double>, std::string>> cases{{{1, 0, 1}, "n * n elements"},
                                                                       {{1, 0, 0, NAN}, "cov[3] must be finite"},
                                                                       {{1, 0, 0, -1}, "must not be negative"},
                                                                       {{1, 0.5, 0.4, 1}, "symmetric"},
                                                                       {{1, 1.01, 1.01, 1}, "semidefinite"},
                                                                       {{0, 0.1, 0.1, 1}, "semidefinite"},
                                                                       {{1e80, 0, 0, 1}, "in f32"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses(
        [&] { filled<float>(Device::cpu(), MultivariateNormal(Device::cpu(), mean, bad.first), {}, 2); }, bad.second));
  }
}

}  // namespace
}  // namespace warpdice::testing
